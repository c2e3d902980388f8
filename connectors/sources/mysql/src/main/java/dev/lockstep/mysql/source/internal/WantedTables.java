package dev.lockstep.mysql.source.internal;

import dev.lockstep.debezium.engine.internal.Deadline;
import dev.lockstep.debezium.engine.internal.Outage;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.source.internal.log.LogEntry;
import dev.lockstep.mysql.source.internal.log.TransactionSink;
import dev.lockstep.mysql.source.internal.server.Position;
import dev.lockstep.mysql.source.internal.server.ServerSettings;
import dev.lockstep.mysql.source.internal.table.TableStream;
import dev.lockstep.spi.internal.source.SourceTable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Joins the wanted tables to the stream one at a time, trying again after a mishap and refusing at an obstacle. */
final class WantedTables implements TransactionSink, AutoCloseable {
    /** For a table that was dropped or renamed to be back under its name, as in a swap of two statements. */
    private static final Duration SWAP = Duration.ofSeconds(2);

    private final Run run;
    private final ServerSettings server;
    private final Outage outage;
    private Deadline nextAttempt = Deadline.after(Duration.ZERO);
    private @Nullable Deadline swapEnd;
    private int failedAttempts;
    private @Nullable TableJoin join;

    WantedTables(Run run, ServerSettings server, Outage outage) {
        this.run = run;
        this.server = server;
        this.outage = outage;
    }

    /** Call it between transactions. */
    void advance(Position position) {
        List<SourceTable> wanted = run.ingest().wanted();
        if (join != null && !wanted.contains(join.wanted())) {
            close();
        }
        if (wanted.isEmpty()) {
            outage.end();
            swapEnd = null;
        } else if (join != null || nextAttempt.hasPassed()) {
            // A table that keeps failing gives way to the next.
            advance(join == null ? wanted.get(failedAttempts % wanted.size()) : join.wanted(), position);
        }
    }

    private void advance(SourceTable table, Position position) {
        try {
            if (join == null) {
                join = new TableJoin(run, table, server);
            }
            if (join.advance(position)) {
                close();
                outage.end();
            }
        } catch (LockstepException e) {
            close();
            run.ingest().discard();
            retryOrRefuse(table, e);
        }
    }

    private void retryOrRefuse(SourceTable table, LockstepException failure) {
        if (failure.code() == ErrorCode.SOURCE_UNAVAILABLE && !outage.hasLastedTooLong()) {
            failedAttempts++;
            nextAttempt = Deadline.after(outage.endure("Retrying the snapshot of " + table.name(), failure));
        } else if (failure.code() == ErrorCode.SCHEMA_CHANGED && !table.origin().isEmpty() && awaitsSwap()) {
            failedAttempts++;
            nextAttempt = Deadline.after(SWAP.dividedBy(10));
        } else if (TableStream.isLoss(failure) || failure.code() == ErrorCode.SOURCE_LOGIN_REFUSED) {
            outage.end();
            run.ingest().refuse(table.number(), failure);
        } else {
            throw failure;
        }
    }

    private boolean awaitsSwap() {
        if (swapEnd == null) {
            swapEnd = Deadline.after(SWAP);
        }
        return !swapEnd.hasPassed();
    }

    @Override
    public void accept(LogEntry entry) {
        if (join != null) {
            join.accept(entry);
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
