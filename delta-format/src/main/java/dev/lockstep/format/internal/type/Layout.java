package dev.lockstep.format.internal.type;

/** How values of a type are held, and so how they compare. */
public enum Layout {
    /**
     * A {@code Long}: an integer, a boolean as 0 or 1, a date in days or a timestamp in microseconds since 1970, a time
     * in microseconds since midnight, or the index of an enum's label. The two extremes of a date or timestamp are its
     * infinities.
     */
    LONG,
    /** A {@code Double}. A real is widened exactly. */
    DOUBLE,
    /** A {@code BigDecimal} whose scale is not negative, or a {@code Double} for NaN and the infinities. */
    DECIMAL,
    /** A {@code byte[]}: text or json in UTF-8, the 16 bytes of a uuid, a bytea, or another type as the source sent it. */
    BYTES,
    /** A {@code byte[]} of UTF-8, whose trailing blanks do not count in comparisons. */
    PADDED,
    /** The {@code byte[]} of an {@link Interval}. */
    INTERVAL,
    /** A {@code byte[]} that {@link Jsonb} reads and builds. */
    JSONB,
    /** A {@code byte[]} that {@link ArrayValues} reads and builds.  */
    ARRAY;

    /** Whether equal values can differ in form, as 2.5 and 2.50 do. {@link Type#hasVariants} knows more of arrays. */
    public boolean hasVariants() {
        return this != LONG && this != BYTES;
    }
}
