package dev.lockstep.mysql.source.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.debezium.engine.internal.Restart;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.source.internal.log.LogEntry;
import dev.lockstep.mysql.source.internal.log.TransactionSink;
import dev.lockstep.mysql.source.internal.server.Position;
import dev.lockstep.mysql.source.internal.server.Replication;
import dev.lockstep.mysql.source.internal.server.ServerSettings;
import dev.lockstep.mysql.source.internal.table.ChangedColumns;
import dev.lockstep.mysql.source.internal.table.TableStream;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceTable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Passes the changes of the followed tables to the store, and skips those of any other. Where the log does not tell what has
 * become of a table, it has the store repair it from there.
 */
final class FollowedTables implements TransactionSink {
    private final Ingest ingest;
    private final ServerSettings server;
    private List<SourceTable> tables = List.of();
    private List<Followed> followed = List.of();
    private boolean isOpen;

    FollowedTables(Ingest ingest, ServerSettings server) {
        this.ingest = ingest;
        this.server = server;
    }

    @Override
    public void accept(LogEntry entry) {
        if (!isOpen) {
            isOpen = true;
            refresh();
        }
        for (Followed table : followed) {
            table.accept(entry);
        }
    }

    private void refresh() {
        List<SourceTable> now = ingest.tables();
        if (!now.equals(tables)) {
            tables = List.copyOf(now);
            followed = tables.stream()
                    .map(table -> new Followed(new TableStream(table, server)))
                    .toList();
        }
    }

    /** Repairs the tables that the server may have changed as a replica without logging it. Call it between transactions. */
    boolean repairAfter(Replication replication) {
        refresh();
        boolean isRepairing = false;
        for (Followed table : followed) {
            Optional<String> origin = table.stream.originAfter(replication);
            origin.ifPresentOrElse(
                    table::note,
                    () -> ingest.repair(table.number, "the server has replicated changes without log_slave_updates"));
            isRepairing |= origin.isEmpty();
        }
        return isRepairing;
    }

    /** After a loss, the other tables get the transaction from a new stream. */
    @Override
    public void commit(String transaction, Instant time, Position end) {
        boolean isChanged = false;
        Map<Integer, LockstepException> losses = new TreeMap<>();
        for (Followed table : followed) {
            isChanged |= table.isChanged && table.loss == null;
            if (table.loss != null) {
                losses.put(table.number, table.loss);
            }
        }
        reset();
        if (!losses.isEmpty()) {
            ingest.discard();
            losses.forEach(this::repairOrLose);
            if (isChanged) {
                throw new Restart();
            }
        } else if (isChanged) {
            ingest.commit(transaction, time, end.text());
        }
    }

    /** No snapshot mends a cascade that the log will go on leaving out. */
    private void repairOrLose(int table, LockstepException loss) {
        switch (loss.code()) {
            case VIEW_MAY_DIFFER -> ingest.lose(table, loss);
            case ROW_NOT_FOUND, ROW_DUPLICATED, ROW_CONTRADICTED ->
                ingest.repair(table, "the table was changed with no trace in the binary log, as with sql_log_bin off");
            default -> ingest.repair(table, String.valueOf(loss.getMessage()));
        }
    }

    @Override
    public void discard() {
        reset();
        ingest.discard();
    }

    private void reset() {
        isOpen = false;
        for (Followed table : followed) {
            table.isChanged = false;
            table.loss = null;
        }
    }

    /** One table, and what the open transaction has done to it. A loss waits for the commit, since its cause may be rolled back. */
    private final class Followed implements TableStream.Listener {
        private final TableStream stream;
        private final int number;
        private boolean isChanged;
        private @Nullable LockstepException loss;

        Followed(TableStream stream) {
            this.stream = stream;
            number = stream.table().number();
        }

        void accept(LogEntry entry) {
            try {
                if (loss == null) {
                    stream.read(entry, this);
                }
            } catch (LockstepException e) {
                if (!TableStream.isLoss(e)) {
                    throw e;
                }
                loss = e;
            }
        }

        @Override
        public void change(byte @Nullable [] before, byte @Nullable [] after) {
            isChanged = true;
            if (before == null) {
                ingest.insert(number, requireNonNull(after));
            } else {
                ingest.exchange(number, before, after);
            }
        }

        @Override
        public void truncate() {
            isChanged = true;
            ingest.truncate(number);
        }

        @Override
        public void alter(ChangedColumns changed, String origin) {
            changed.reportTo(ingest, number);
            note(origin);
        }

        void note(String origin) {
            if (!origin.equals(stream.table().origin())) {
                ingest.note(number, origin);
            }
        }
    }
}
