package dev.lockstep.postgres.source.internal.stream;

import static java.util.Objects.checkFromIndexSize;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;

/**
 * The socket beneath the driver, and beneath TLS, of a replication connection. The driver can wait for a message only while
 * it holds the lock that an acknowledgement needs, and a timeout there ends the stream. So the reader waits here instead.
 * The socket also reads in large pieces, where the driver would take 8 KB at a time.
 */
final class ReplicationSocket extends Socket {
    /** The most that the JDK reads in one system call. */
    private static final int BUFFER_BYTES = 128 << 10;

    /** The timeout with which the driver probes for input that TLS may hide from it. */
    private static final int PROBE_MILLIS = 1;

    private final byte[] buffer = new byte[BUFFER_BYTES];
    private int start;
    private int end;
    private boolean hasEnded;

    /** Answers the driver's probe. That happens after every commit, so it takes no stack trace. */
    private static final class NoInput extends SocketTimeoutException {
        private static final long serialVersionUID = 1;

        @Override
        public synchronized Throwable fillInStackTrace() {
            return this;
        }
    }

    /** Whether a read would find bytes or the end of the input at once. */
    boolean hasInput() throws IOException {
        return start < end || hasEnded || super.getInputStream().available() > 0;
    }

    /** Blocks until there is input or the time is up. */
    void awaitInput(Duration limit) throws IOException {
        if (start < end || hasEnded) {
            return;
        }
        int driversTimeout = getSoTimeout();
        setSoTimeout((int) Math.min(Math.max(limit.toMillis(), 0) + 1, Integer.MAX_VALUE));
        try {
            fill();
        } catch (SocketTimeoutException e) {
            // Nothing came.
        }
        setSoTimeout(driversTimeout);
    }

    private void fill() throws IOException {
        int count = super.getInputStream().read(buffer);
        hasEnded = count < 0;
        start = 0;
        end = Math.max(count, 0);
    }

    /** Tells whether the buffer holds a byte, as it does unless the input has ended. */
    private boolean requireInput() throws IOException {
        if (start == end) {
            if (getSoTimeout() == PROBE_MILLIS) {
                // The driver probes when it has no more messages, and so would delay a commit that it has just read.
                throw new NoInput();
            }
            fill();
        }
        return start < end;
    }

    @Override
    public InputStream getInputStream() {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                return requireInput() ? buffer[start++] & 0xFF : -1;
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                checkFromIndexSize(offset, length, into.length);
                if (length > 0 && !requireInput()) {
                    return -1;
                }
                int count = Math.min(length, end - start);
                System.arraycopy(buffer, start, into, offset, count);
                start += count;
                return count;
            }

            @Override
            public int available() {
                return end - start;
            }

            @Override
            public void close() throws IOException {
                ReplicationSocket.this.close();
            }
        };
    }
}
