package dev.lockstep.format.error;

import java.util.Locale;

/** A named detail of an error. Failures are stored by these names, so they never change. */
public enum Fact {
    FILE,
    LINE,
    /** The character within the line, from 1. */
    POSITION,
    /** That line, and a second with a caret under the position. */
    EXCERPT,
    SOURCE,
    SLOT,
    SINK,
    TOPIC,
    VIEW,
    REVISION,
    TRANSACTION,
    TABLE,
    KEY,
    COLUMN,
    EXPRESSION,
    LIMIT,
    NEED,
    /** The oldest revision or version that is left. */
    OLDEST,
    /** A statement that mends the fault, ready to paste. */
    REMEDY;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
