package dev.lockstep.postgres.source.internal;

import dev.lockstep.debezium.engine.internal.RowChange.Operation;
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
final class SlotPreview {
    private static final Duration POLL = Duration.ofMillis(2);
    private static final long POSTGRES_EPOCH_MICROS =
            ChronoUnit.MICROS.between(Instant.EPOCH, Instant.parse("2000-01-01T00:00:00Z"));

    // Places in pgoutput's messages, after the byte that gives their kind.
    private static final int BEGIN_XID = 17;
    private static final int COMMIT_END = 10;
    private static final int COMMIT_TIME = 18;
    private static final int TRUNCATED_TABLES = 6;

    private final Run run;
    private final Session session;
    private final Probe probe;

    SlotPreview(Run run, Session session, Probe probe) {
        this.run = run;
        this.session = session;
        this.probe = probe;
    }

    /** Counts the transactions after a position, through the first that ends at or after an LSN, and gives that one's end. */
    Position read(Position from, long lsn, List<ChangeCounter> counters) {
        try (Session replication = Session.openForReplication(run.address())) {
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
                        Position end = from.afterCommit(
                                message.getLong(COMMIT_END), POSTGRES_EPOCH_MICROS + message.getLong(COMMIT_TIME));
                        if (!end.isBefore(lsn)) {
                            return end;
                        }
                    }
                    default -> {}
                }
            }
        } catch (SQLException e) {
            throw Failures.of(run.address(), e);
        }
    }

    private PGReplicationStream start(Session replication, Position from) throws SQLException {
        return replication
                .replication()
                .replicationStream()
                .logical()
                .withSlotName(run.slot())
                .withStartPosition(LogSequenceNumber.valueOf(from.lsn()))
                .withSlotOption("proto_version", 1)
                .withSlotOption("publication_names", Session.quote(new Publication(session, run.slot()).name()))
                .withSlotOption("messages", true)
                .withStatusInterval(1, TimeUnit.SECONDS)
                .withAutomaticFlush(false)
                .start();
    }

    private ByteBuffer next(PGReplicationStream stream, Position from) throws SQLException {
        while (true) {
            run.stop().throwIfRequested();
            probe.askIfDue(from);
            ByteBuffer message = stream.readPending();
            if (message != null) {
                return message.slice();
            }
            run.stop().pause(POLL);
        }
    }

    private static void count(List<ChangeCounter> counters, int sender, Operation operation) {
        for (ChangeCounter counter : counters) {
            counter.count(Integer.toUnsignedLong(sender), operation);
        }
    }
}
