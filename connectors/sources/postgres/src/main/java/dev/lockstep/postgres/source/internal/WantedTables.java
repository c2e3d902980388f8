package dev.lockstep.postgres.source.internal;

import dev.lockstep.debezium.engine.internal.Deadline;
import dev.lockstep.debezium.engine.internal.Outage;
import dev.lockstep.debezium.engine.internal.RowChange;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.SourceTable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins the wanted tables to the stream one at a time, trying again after a mishap and refusing at an obstacle. */
final class WantedTables implements TransactionSink, AutoCloseable {
    private final Run run;
    private final Session session;
    private final Outage outage;
    private Deadline nextAttempt = Deadline.after(Duration.ZERO);
    private int failedAttempts;
    private @Nullable TableJoin join;

    WantedTables(Run run, Session session, Outage outage) {
        this.run = run;
        this.session = session;
        this.outage = outage;
    }

    /** Those that the store wants, and the one in hand even if the store has just given it up. */
    List<SourceTable> tables() {
        return Stream.concat(
                        run.ingest().wanted().stream(), Stream.ofNullable(join).map(TableJoin::table))
                .toList();
    }

    /** Call it between transactions. */
    void advance(Position position) {
        List<SourceTable> wanted = run.ingest().wanted();
        if (join != null && !wanted.contains(join.table())) {
            close();
        }
        if (wanted.isEmpty()) {
            outage.end();
        } else if (join != null) {
            advance(join, position);
        } else if (nextAttempt.hasPassed()) {
            // A table that keeps failing gives way to the next.
            join = new TableJoin(run, session, wanted.get(failedAttempts % wanted.size()));
        }
    }

    private void advance(TableJoin current, Position position) {
        try {
            if (current.advance(position)) {
                close();
                outage.end();
            }
        } catch (LockstepException e) {
            close();
            run.ingest().discard();
            retryOrRefuse(current.table(), e);
        }
    }

    private void retryOrRefuse(SourceTable table, LockstepException failure) {
        switch (failure.code()) {
            case SOURCE_UNAVAILABLE -> {
                if (outage.hasLastedTooLong()) {
                    throw failure;
                }
                failedAttempts++;
                nextAttempt = Deadline.after(outage.endure("Retrying the snapshot of " + table.name(), failure));
            }
            case SOURCE_SETUP, SOURCE_LOGIN_REFUSED, REPLICA_IDENTITY_MISSING -> refuse(table, failure);
            default -> {
                if (!RowChange.isMisfit(failure)) {
                    throw failure;
                }
                refuse(table, failure);
            }
        }
    }

    private void refuse(SourceTable table, LockstepException obstacle) {
        outage.end();
        run.ingest().refuse(table.number(), obstacle);
    }

    @Override
    public void change(ChangeEvent event) {
        if (join != null) {
            join.change(event);
        }
    }

    @Override
    public void commit(String transaction, Instant time, Position end) {
        if (join != null) {
            join.commit(transaction, time, end);
        }
    }

    @Override
    public void discard() {
        if (join != null) {
            join.discard();
        }
    }

    /** Gives up the table in hand. */
    @Override
    public void close() {
        TableJoin ended = join;
        join = null;
        if (ended != null) {
            ended.close();
        }
    }
}
