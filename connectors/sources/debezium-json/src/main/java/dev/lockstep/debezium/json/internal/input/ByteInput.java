package dev.lockstep.debezium.json.internal.input;

import java.io.Closeable;
import java.io.IOException;
import java.util.OptionalLong;

/** The bytes of a file or a stream, of which more may still arrive. Only {@link #await} blocks. */
public interface ByteInput extends Closeable {
    /** Reads what is there now, and gives the count: 0 if more may come later, or -1 if it cannot. */
    int read(byte[] into, int offset, int length) throws IOException;

    /** Waits until there may be more to read, for at most so long. */
    void await(long millis);

    /** Whether {@link #seek} works, and a read of nothing means that nothing more has been written. */
    boolean isFile();

    void seek(long offset) throws IOException;

    /** How many bytes are written and not yet read, where that can be known. */
    default OptionalLong remaining() throws IOException {
        return OptionalLong.empty();
    }
}
