package dev.lockstep.format.internal.row;

import java.util.Arrays;

/** The first byte of a cell, which says what follows. */
public enum Tag {
    NULL(0),
    /** The source did not send this column. */
    MISSING(1),
    /** The source left out a large value that did not change. Ingestion fills it in, so it is never stored. */
    UNCHANGED(2),
    /** The source sent something that is no value of the column's type. Its text follows, after its length. */
    UNDECODABLE(3),
    /** A zigzag integer follows. */
    LONG(4),
    /** Eight bytes follow. A numeric that is not finite is held this way too. */
    DOUBLE(5),
    /** A length and that many bytes follow. */
    BYTES(6),
    /** A scale and a zigzag unscaled value follow. */
    DECIMAL(7),
    /** A scale, a length and an unscaled value in two's complement follow. Only for what no long holds. */
    WIDE_DECIMAL(8),
    /** The source sent a null that may stand for {@link #UNCHANGED}. Ingestion settles it, so it is never stored. */
    NULL_OR_UNCHANGED(9);

    private static final Tag[] BY_CODE = values();

    // Bit sets of the tags' codes, since a test of one bit is the cheapest way to walk a row.
    private static final int WITH_SCALE = setOf(DECIMAL, WIDE_DECIMAL);
    private static final int WITH_LENGTH = setOf(UNDECODABLE, BYTES, WIDE_DECIMAL);
    private static final int WITH_NUMBER = WITH_LENGTH | setOf(LONG, DECIMAL);
    private static final int MAYBE_UNCHANGED = setOf(UNCHANGED, NULL_OR_UNCHANGED);
    private static final int GAPS = MAYBE_UNCHANGED | setOf(MISSING, UNDECODABLE);

    final int code;

    Tag(int code) {
        this.code = code;
    }

    static Tag of(int code) {
        return BY_CODE[code];
    }

    private static int setOf(Tag... tags) {
        return Arrays.stream(tags).mapToInt(tag -> 1 << tag.code).sum();
    }

    static boolean hasScale(int code) {
        return (WITH_SCALE & (1 << code)) != 0;
    }

    /** Whether an integer or a length follows. */
    static boolean hasNumber(int code) {
        return (WITH_NUMBER & (1 << code)) != 0;
    }

    static boolean hasLength(int code) {
        return (WITH_LENGTH & (1 << code)) != 0;
    }

    static boolean mayBeUnchanged(int code) {
        return (MAYBE_UNCHANGED & (1 << code)) != 0;
    }

    /** Whether the cell holds a value or null, as opposed to a gap. */
    public boolean isKnown() {
        return (GAPS & (1 << code)) == 0;
    }
}
