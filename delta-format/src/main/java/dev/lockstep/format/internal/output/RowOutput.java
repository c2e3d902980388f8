package dev.lockstep.format.internal.output;

import java.io.IOException;

/** Writes the rows of one revision in some format. */
public interface RowOutput extends AutoCloseable {
    void row(byte[] row) throws IOException;

    /** Ends the output as whole. Closing without it must not. */
    void finish() throws IOException;

    @Override
    default void close() {}
}
