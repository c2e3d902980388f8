package dev.lockstep.debezium.json.internal.value;

/** A value that can be read in two ways. The message names the setting that settles it. */
final class AmbiguousValueException extends RuntimeException {
    private static final long serialVersionUID = 1;

    AmbiguousValueException(String message) {
        super(message, null, false, false);
    }
}
