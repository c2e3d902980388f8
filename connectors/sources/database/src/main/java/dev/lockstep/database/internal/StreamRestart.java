package dev.lockstep.database.internal;

/** Unwinds the stream, so that a new one starts at the store's position. */
public final class StreamRestart extends RuntimeException {
    private static final long serialVersionUID = 1;

    public StreamRestart() {
        super(null, null, true, false);
    }
}
