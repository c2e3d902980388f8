package dev.lockstep.format.internal.row;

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

    final int code;

    Tag(int code) {
        this.code = code;
    }

    static Tag of(int code) {
        return BY_CODE[code];
    }

    /** Whether the cell holds a value or null, as opposed to a gap. */
    public boolean isKnown() {
        return this != MISSING && this != UNCHANGED && this != UNDECODABLE && this != NULL_OR_UNCHANGED;
    }
}
