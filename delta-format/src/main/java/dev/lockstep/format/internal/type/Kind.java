package dev.lockstep.format.internal.type;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;

/** A type without its modifiers. Schemas are stored by these names, so they never change. */
public enum Kind {
    BOOLEAN("boolean", Layout.LONG),
    SMALLINT("smallint", Layout.LONG),
    INTEGER("integer", Layout.LONG),
    BIGINT("bigint", Layout.LONG),
    NUMERIC("numeric", Layout.DECIMAL),
    REAL("real", Layout.DOUBLE),
    DOUBLE("double precision", Layout.DOUBLE),
    TEXT("text", Layout.BYTES),
    DATE("date", Layout.LONG),
    TIMESTAMP("timestamp", Layout.LONG),
    TIMESTAMPTZ("timestamptz", Layout.LONG),
    UUID("uuid", Layout.BYTES),
    BYTEA("bytea", Layout.BYTES),
    /** Text that is padded with blanks. */
    CHAR("bpchar", Layout.PADDED),
    TIME("time", Layout.LONG),
    INTERVAL("interval", Layout.INTERVAL),
    JSON("json", Layout.BYTES),
    JSONB("jsonb", Layout.JSONB),
    ENUM("enum", Layout.LONG),
    ARRAY("array", Layout.ARRAY),
    /** Any other type. Its values are kept, but no view may read them. */
    OTHER("other", Layout.BYTES);

    private final String sqlName;
    private final Layout layout;

    Kind(String sqlName, Layout layout) {
        this.sqlName = sqlName;
        this.layout = layout;
    }

    public String sqlName() {
        return sqlName;
    }

    public Layout layout() {
        return layout;
    }

    /** Whether the kind says all about a type but its modifiers. An enum also needs labels, and an array an element. */
    public boolean isWholeType() {
        return this != ENUM && this != ARRAY;
    }

    public boolean isString() {
        return this == TEXT || this == CHAR;
    }

    public boolean isInteger() {
        return this == SMALLINT || this == INTEGER || this == BIGINT;
    }

    public boolean isNumber() {
        return isInteger() || layout == Layout.DECIMAL || layout == Layout.DOUBLE;
    }

    /** Gives back an integer that this integer kind can hold, and refuses any other. */
    public long checkRange(long value) {
        if ((this == INTEGER && value != (int) value) || (this == SMALLINT && value != (short) value)) {
            throw outOfRange();
        }
        return value;
    }

    public LockstepException outOfRange() {
        return ErrorCode.VALUE_OUT_OF_RANGE.error(sqlName + " out of range");
    }

    LockstepException invalidInput(String text) {
        return ErrorCode.VALUE_INVALID.error("invalid input syntax for type " + sqlName + ": " + quoted(text));
    }

    /** A user's text for a message, cut if it is long. */
    static String quoted(String text) {
        return '"' + (text.length() > 80 ? text.substring(0, 80) + "..." : text) + '"';
    }
}
