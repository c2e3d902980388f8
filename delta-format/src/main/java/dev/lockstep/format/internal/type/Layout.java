package dev.lockstep.format.internal.type;

/** How values of a type are held. */
public enum Layout {
    /**
     * A {@code Long}: an integer, a boolean as 0 or 1, a date in days or a timestamp in microseconds since 1970. The
     * two extremes of a date or timestamp are its infinities.
     */
    LONG,
    /** A {@code Double}. A real is widened exactly. */
    DOUBLE,
    /** A {@code BigDecimal} whose scale is not negative, or a {@code Double} for NaN and the infinities. */
    DECIMAL,
    /** A {@code byte[]}: text in UTF-8, the 16 bytes of a uuid, a bytea, or another type as the source sent it. */
    BYTES;

    /** Whether equal values can differ in form, as 2.5 and 2.50 do, or 0 and -0. */
    public boolean hasVariants() {
        return this == DOUBLE || this == DECIMAL;
    }
}
