package dev.lockstep.postgres.source.internal.stream;

import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.client.internal.PostgresClient;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.server.PostgresFailures;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyDual;
import org.postgresql.replication.LogSequenceNumber;

/**
 * A connection over which the server sends pgoutput's messages from a slot. One thread reads it, and any may send a status
 * or {@link #fail} it.
 *
 * <p>Only {@link #acknowledge} moves the slot. Every other status has no flush position, which the server takes to confirm
 * nothing, neither to the slot nor to a commit that waits for a standby. The driver's own stream is not used, because it
 * can acknowledge by itself.
 */
public final class ReplicationStream implements AutoCloseable {
    /** PostgreSQL counts time from the year 2000. */
    static final long EPOCH_MICROS = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.parse("2000-01-01T00:00:00Z"));

    private static final char DATA = 'w';
    private static final char KEEPALIVE = 'k';
    private static final char STATUS = 'r';
    private static final int STATUS_BYTES = 2 + 4 * Long.BYTES;
    private static final long NO_LSN = 0;

    private final PostgresSession session;
    private final ReplicationSocket socket;
    private final CopyDual copy;
    private final StopSignal stop;
    private final Runnable stopWaker = this::endInput;
    private long messagesRead;
    private volatile @Nullable LockstepException failure;

    private ReplicationStream(PostgresSession session, ReplicationSocket socket, CopyDual copy, StopSignal stop) {
        this.session = session;
        this.socket = socket;
        this.copy = copy;
        this.stop = stop;
    }

    /**
     * Starts with the first transaction that commits after an LSN, or after the slot's own position if that is later.
     *
     * @param publication a name, unless the address has one
     */
    public static ReplicationStream open(
            PostgresAddress address, String slot, String publication, long lsn, StopSignal stop) {
        ReplicationSocketFactory.Connected connected = ReplicationSocketFactory.connect(address);
        PostgresSession session = connected.session();
        try {
            // The driver would keep each notice, and block after it until the next message.
            session.execute("SET client_min_messages = error");
            String names = PostgresClient.quote(Publication.given(address).orElse(publication));
            CopyDual copy = session.copyDual("START_REPLICATION SLOT " + slot + " LOGICAL "
                    + LogSequenceNumber.valueOf(lsn).asString()
                    + " (proto_version '1', messages 'true', publication_names '"
                    + names.replace("'", "''") + "')");
            ReplicationStream stream = new ReplicationStream(session, connected.socket(), copy, stop);
            stop.onRequest(stream.stopWaker);
            return stream;
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    public PostgresAddress address() {
        return session.address();
    }

    /** When the server sent a message, since the year 2000 by its own clock. */
    static long sendMicros(byte[] message) {
        return new MessageReader(message, MessageReader.ENVELOPE_BYTES - Long.BYTES).getLong();
    }

    /** The next of pgoutput's messages, in its envelope, if it has begun to arrive. Keepalives are answered on the way. */
    public byte @Nullable [] poll() {
        for (byte[] message = read(); message != null; message = read()) {
            messagesRead++;
            MessageReader in = new MessageReader(message, 0);
            char kind = in.getChar();
            switch (kind) {
                case DATA -> {
                    return message;
                }
                case KEEPALIVE -> answerKeepalive(in);
                default -> throw MessageReader.unknown("kind of replication message", kind);
            }
        }
        return null;
    }

    /** How many messages have been read, with the keepalives. */
    long messagesRead() {
        return messagesRead;
    }

    private byte @Nullable [] read() {
        try {
            byte[] message = copy.readFromCopy(false);
            if (message == null && socket.hasInput()) {
                message = copy.readFromCopy(true);
            }
            if (message == null && !copy.isActive()) {
                throw ErrorCode.SOURCE_UNAVAILABLE.error("the server has ended the replication stream");
            }
            return message;
        } catch (SQLException | IOException | OutOfMemoryError e) {
            throw causeOf(e);
        }
    }

    /** A server that is shutting down waits until a status repeats the position of its keepalive. */
    private void answerKeepalive(MessageReader in) {
        long sent = in.getLong();
        in.skip(Long.BYTES);
        if (in.getChar() != 0) {
            sendStatus(sent, NO_LSN, false);
        }
    }

    /** After a {@link #poll} that gave nothing, blocks until something arrives, a stop is requested or the time is up. */
    public void await(Duration limit) {
        try {
            socket.awaitInput(limit);
        } catch (IOException e) {
            throw causeOf(e);
        }
        stop.throwIfRequested();
        if (Thread.currentThread().isInterrupted()) {
            throw StopSignal.Stopped.byInterrupt();
        }
    }

    /** Lets the server forget the transactions that end at or before an LSN. It also shows that the reader is alive. */
    public void acknowledge(long lsn) {
        sendStatus(lsn, lsn, false);
    }

    /** Asks the server for a keepalive, which ends an {@link #await}. */
    public void requestKeepalive() {
        sendStatus(NO_LSN, NO_LSN, true);
    }

    private void sendStatus(long received, long flushed, boolean wantsReply) {
        byte[] status = ByteBuffer.allocate(STATUS_BYTES)
                .put((byte) STATUS)
                .putLong(received)
                .putLong(flushed)
                .putLong(flushed)
                .putLong(ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()) - EPOCH_MICROS)
                .put((byte) (wantsReply ? 1 : 0))
                .array();
        try {
            copy.writeToCopy(status, 0, status.length);
            copy.flushCopy();
        } catch (SQLException e) {
            throw causeOf(e);
        }
    }

    /** Cuts the connection, and has the reader throw this cause. */
    public void fail(LockstepException cause) {
        failure = cause;
        try {
            socket.close();
        } catch (IOException e) {
            cause.addSuppressed(e);
        }
    }

    /** Whether a status may still reach the server. */
    public boolean isIntact() {
        return failure == null && copy.isActive();
    }

    /** Wakes the reader, and leaves the output open for a last acknowledgement. */
    private void endInput() {
        try {
            socket.shutdownInput();
        } catch (IOException e) {
            // The socket is closed, so nobody waits on it.
        }
    }

    /** A stop and {@link #fail} both break the connection, and then they are the cause to throw. */
    private LockstepException causeOf(Throwable thrown) {
        stop.throwIfRequested();
        LockstepException given = failure;
        return given == null ? PostgresFailures.of(session.address(), thrown) : given;
    }

    @Override
    public void close() {
        stop.forget(stopWaker);
        try (socket) {
            session.close();
        } catch (LockstepException | IOException e) {
            // The driver cannot take its leave over a broken connection, and the server needs none.
        }
    }
}
