package dev.lockstep.debezium.json.internal.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.file.TextFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Converts an input to UTF-8, which the scanner needs, and passes one that is UTF-8 through. PowerShell, for one, writes
 * UTF-16. Offsets count the converted bytes.
 */
public final class Utf8Input implements ByteInput {
    private static final int CHUNK_BYTES = 64 << 10;

    private final ByteInput raw;
    private final ByteBuffer undecoded = ByteBuffer.allocate(CHUNK_BYTES);
    private ByteBuffer ready = ByteBuffer.allocate(0);
    private @Nullable CharsetDecoder decoder;
    private long toSkip;

    public Utf8Input(ByteInput raw) {
        this.raw = raw;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        while (!ready.hasRemaining()) {
            if (decoder != null && decoder.charset().equals(UTF_8)) {
                return raw.read(into, offset, length);
            }
            int count = raw.read(undecoded.array(), undecoded.position(), undecoded.remaining());
            if (count <= 0) {
                return count;
            }
            convert(undecoded.position(undecoded.position() + count).flip());
        }
        int count = Math.min(length, ready.remaining());
        ready.get(into, offset, count);
        return count;
    }

    private void convert(ByteBuffer bytes) throws IOException {
        if (decoder == null) {
            decoder = TextFiles.charsetOf(bytes).newDecoder();
        }
        if (!decoder.charset().equals(UTF_8)) {
            CharBuffer text = CharBuffer.allocate(CHUNK_BYTES);
            if (decoder.decode(bytes, text, false).isError()) {
                throw new IOException("it starts as " + decoder.charset() + ", but does not go on so");
            }
            bytes.compact();
            ready = UTF_8.encode(text.flip());
            int skipped = (int) Math.min(toSkip, ready.remaining());
            ready.position(skipped);
            toSkip -= skipped;
        } else if (toSkip > 0) {
            raw.seek(toSkip);
        } else {
            ready = bytes;
        }
    }

    @Override
    public void await(long millis) {
        raw.await(millis);
    }

    @Override
    public boolean isFile() {
        return raw.isFile();
    }

    @Override
    public void seek(long offset) throws IOException {
        raw.seek(0);
        undecoded.clear();
        ready = ByteBuffer.allocate(0);
        decoder = null;
        toSkip = offset;
    }

    @Override
    public OptionalLong remaining() throws IOException {
        return raw.remaining();
    }

    @Override
    public void close() throws IOException {
        raw.close();
    }
}
