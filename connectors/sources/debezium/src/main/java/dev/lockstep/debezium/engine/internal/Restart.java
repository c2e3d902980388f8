package dev.lockstep.debezium.engine.internal;

/** Unwinds the stream, so that a new one starts at the store's position. */
public final class Restart extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Restart() {
        super(null, null, true, false);
    }
}
