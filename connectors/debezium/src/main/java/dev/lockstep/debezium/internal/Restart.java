package dev.lockstep.debezium.internal;

/** Unwinds the stream, so that a new one starts at the store's position. */
final class Restart extends RuntimeException {
    private static final long serialVersionUID = 1;

    Restart() {
        super(null, null, true, false);
    }
}
