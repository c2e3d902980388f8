package dev.lockstep.debezium.json.internal;

/** A value that can be read in two ways. The message names the setting that settles it. */
final class AmbiguousValue extends RuntimeException {
    private static final long serialVersionUID = 1;

    AmbiguousValue(String message) {
        super(message, null, false, false);
    }
}
