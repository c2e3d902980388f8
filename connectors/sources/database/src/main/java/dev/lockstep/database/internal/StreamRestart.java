package dev.lockstep.database.internal;

/** Thrown to close the stream and open a new one at the end of the last whole transaction. */
public final class StreamRestart extends RuntimeException {
    private static final long serialVersionUID = 1;

    public StreamRestart() {
        super(null, null, true, false);
    }
}
