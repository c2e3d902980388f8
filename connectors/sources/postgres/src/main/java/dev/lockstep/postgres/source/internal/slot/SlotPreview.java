package dev.lockstep.postgres.source.internal.slot;

import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.TableChange.Operation;
import dev.lockstep.postgres.client.internal.PostgresClient;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.server.PostgresFailures;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/** Reads the store's slot without acknowledging anything, so the server sends the same transactions again afterwards. */
public final class SlotPreview {
    private static final Duration POLL = Duration.ofMillis(2);
    private static final long POSTGRES_EPOCH_MICROS =
            ChronoUnit.MICROS.between(Instant.EPOCH, Instant.parse("2000-01-01T00:00:00Z"));

    // Places in pgoutput's messages, after the byte that gives their kind.
    private static final int BEGIN_XID = 17;
    private static final int COMMIT_END = 10;
    private static final int COMMIT_TIME = 18;
    private static final int TRUNCATED_TABLES = 6;

    private final FollowContext context;
    private final PostgresSession session;
    private final SlotMonitor monitor;

    public SlotPreview(FollowContext context, PostgresSession session, SlotMonitor monitor) {
        this.context = context;
        this.session = session;
        this.monitor = monitor;
    }

    /** Counts the transactions after a position, through the first that ends at or after an LSN, and gives that one's end. */
    public WalPosition read(WalPosition from, long lsn, List<ChangeCounter> counters) {
        try (PostgresSession replication = PostgresSession.openForReplication(session.address())) {
            PGReplicationStream stream = start(replication, from);
            String transaction = "";
            while (true) {
                ByteBuffer message = next(stream, from);
                switch (message.get(0)) {
                    case 'B' -> transaction = Integer.toUnsignedString(message.getInt(BEGIN_XID));
                    case 'I' -> count(counters, message.getInt(1), Operation.INSERT);
                    case 'D' -> count(counters, message.getInt(1), Operation.DELETE);
                    case 'T' -> {
                        for (int i = 0; i < message.getInt(1); i++) {
                            count(counters, message.getInt(TRUNCATED_TABLES + i * Integer.BYTES), Operation.TRUNCATE);
                        }
                    }
                    case 'C' -> {
                        for (ChangeCounter counter : counters) {
                            counter.commit(transaction);
                        }
                        WalPosition end = from.afterCommit(
                                message.getLong(COMMIT_END), POSTGRES_EPOCH_MICROS + message.getLong(COMMIT_TIME));
                        if (!end.isBefore(lsn)) {
                            return end;
                        }
                    }
                    default -> {}
                }
            }
        } catch (SQLException e) {
            throw PostgresFailures.of(session.address(), e);
        }
    }

    private PGReplicationStream start(PostgresSession replication, WalPosition from) throws SQLException {
        return replication
                .replication()
                .replicationStream()
                .logical()
                .withSlotName(ReplicationSlot.nameOf(context))
                .withStartPosition(LogSequenceNumber.valueOf(from.lsn()))
                .withSlotOption("proto_version", 1)
                .withSlotOption(
                        "publication_names",
                        PostgresClient.quote(new Publication(session, ReplicationSlot.nameOf(context)).name()))
                .withSlotOption("messages", true)
                .withStatusInterval(1, TimeUnit.SECONDS)
                .withAutomaticFlush(false)
                .start();
    }

    private ByteBuffer next(PGReplicationStream stream, WalPosition from) throws SQLException {
        while (true) {
            context.stop().throwIfRequested();
            monitor.checkIfDue(from);
            ByteBuffer message = stream.readPending();
            if (message != null) {
                return message.slice();
            }
            context.stop().pause(POLL);
        }
    }

    private static void count(List<ChangeCounter> counters, int sender, Operation operation) {
        for (ChangeCounter counter : counters) {
            counter.count(Integer.toUnsignedLong(sender), operation);
        }
    }
}
