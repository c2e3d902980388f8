package dev.lockstep.debezium.json.internal.input;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.zip.GZIPInputStream;

/**
 * The JDK's gzip reader, made to refuse what it would drop silently: bytes after the last member, and a member that a slow
 * pipe brings late. Commons Compress does both, but holds decompressed events back until more input comes.
 */
public final class StrictGzipStream extends GZIPInputStream {
    /** Gzip's first byte is a control character, which no JSON starts with. */
    private static final int FIRST_BYTE = GZIP_MAGIC & 0xFF;

    private static final int TRAILER_BYTES = 8;
    private static final int BUFFER_BYTES = 64 << 10;

    private StrictGzipStream(InputStream packed) throws IOException {
        super(packed, BUFFER_BYTES);
    }

    /** Unpacks the stream if it is packed. Waits for its first byte. */
    static InputStream unpacking(InputStream stream) throws IOException {
        PushbackInputStream bytes = new PushbackInputStream(stream) {
            /** GZIPInputStream looks for a further member only if bytes are available, and a slow pipe has none. */
            @Override
            public int available() {
                return 1;
            }
        };
        int first = bytes.read();
        if (first >= 0) {
            bytes.unread(first);
        }
        try {
            return first == FIRST_BYTE ? new StrictGzipStream(bytes) : bytes;
        } catch (IOException e) {
            bytes.close();
            throw new IOException("it starts as gzip, but does not go on so", e);
        }
    }

    public static boolean startsWith(int firstByte) {
        return firstByte == FIRST_BYTE;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int count;
        try {
            count = super.read(into, offset, length);
        } catch (EOFException e) {
            throw new IOException("the gzip data is cut short", e);
        }
        if (count < 0 && (inf.getRemaining() > TRAILER_BYTES || in.read() >= 0)) {
            throw new IOException("something that is not gzip follows the gzip data");
        }
        return count;
    }
}
