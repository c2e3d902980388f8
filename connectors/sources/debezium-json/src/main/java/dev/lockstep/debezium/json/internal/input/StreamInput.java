package dev.lockstep.debezium.json.internal.input;

import dev.lockstep.format.error.LockstepException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A stream, read a little ahead by a thread of its own. Nothing wakes a thread that is blocked on standard input, so
 * that thread must not be the one that feeds the engine.
 */
public final class StreamInput implements ByteInput {
    private static final int CHUNK_BYTES = 64 * 1024;
    private static final int CHUNKS_AHEAD = 16;

    /** Opening a named pipe blocks too. */
    @FunctionalInterface
    public interface Opener {
        InputStream open() throws IOException;
    }

    /** An empty chunk ends the stream. */
    private final BlockingQueue<ByteBuffer> chunks = new ArrayBlockingQueue<>(CHUNKS_AHEAD);

    private final Thread reader;
    private volatile @Nullable IOException failure;
    private @Nullable ByteBuffer chunk;

    public StreamInput(Opener opener) {
        reader = new Thread(() -> readAhead(opener), "lockstep-event-stream");
        reader.setDaemon(true);
        reader.start();
    }

    private void readAhead(Opener opener) {
        try {
            try (InputStream stream = StrictGzipStream.unpacking(opener.open())) {
                byte[] buffer = new byte[CHUNK_BYTES];
                for (int count = stream.read(buffer); count >= 0; count = stream.read(buffer)) {
                    if (count > 0) {
                        chunks.put(ByteBuffer.wrap(Arrays.copyOf(buffer, count)));
                    }
                }
            } catch (IOException | RuntimeException e) {
                failure = new IOException(LockstepException.plainMessageOf(e), e);
            }
            chunks.put(ByteBuffer.allocate(0));
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        ByteBuffer current = chunk == null ? chunks.poll() : chunk;
        if (current == null) {
            return 0;
        }
        if (!current.hasRemaining()) {
            chunk = current;
            IOException cause = failure;
            if (cause != null) {
                throw cause;
            }
            return -1;
        }
        int count = Math.min(length, current.remaining());
        current.get(into, offset, count);
        chunk = current.hasRemaining() ? current : null;
        return count;
    }

    @Override
    public void await(long millis) {
        try {
            if (chunk == null) {
                chunk = chunks.poll(millis, TimeUnit.MILLISECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("the thread that feeds the engine was interrupted", e);
        }
    }

    @Override
    public boolean isFile() {
        return false;
    }

    @Override
    public void seek(long offset) {
        throw new UnsupportedOperationException("a stream cannot seek");
    }

    /** The reader closes the stream as soon as it is not blocked in it. */
    @Override
    public void close() {
        reader.interrupt();
    }
}
