package dev.lockstep.debezium.mysql.internal;

import dev.lockstep.debezium.engine.internal.Restart;
import dev.lockstep.debezium.engine.internal.RowChange;
import dev.lockstep.debezium.mysql.internal.log.LogEntry;
import dev.lockstep.debezium.mysql.internal.log.TransactionSink;
import dev.lockstep.debezium.mysql.internal.server.Position;
import dev.lockstep.debezium.mysql.internal.table.ChangedColumns;
import dev.lockstep.debezium.mysql.internal.table.TableStream;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.source.Ingest;
import dev.lockstep.format.internal.source.SourceTable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Passes the changes of the followed tables to the store, and skips those of any other. */
final class FollowedTables implements TransactionSink {
    private final Ingest ingest;
    private final boolean ignoresCase;
    private List<SourceTable> tables = List.of();
    private List<Followed> followed = List.of();
    private boolean isOpen;

    FollowedTables(Ingest ingest, boolean ignoresCase) {
        this.ingest = ingest;
        this.ignoresCase = ignoresCase;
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
                    .map(table -> new Followed(new TableStream(table, ignoresCase)))
                    .toList();
        }
    }

    /** After a loss, the other tables get the transaction from a new stream. */
    @Override
    public void commit(String transaction, Instant time, Position end) {
        boolean isChanged = false;
        Map<Integer, LockstepException> losses = new TreeMap<>();
        for (Followed table : followed) {
            isChanged |= table.isChanged;
            if (table.loss != null) {
                losses.put(table.number, table.loss.with(Fact.TRANSACTION, transaction));
            }
        }
        reset();
        if (!losses.isEmpty()) {
            ingest.discard();
            losses.forEach(ingest::lose);
            if (isChanged) {
                throw new Restart();
            }
        } else if (isChanged) {
            ingest.commit(transaction, time, end.text());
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
                    stream.read(entry, isChanged, this);
                }
            } catch (LockstepException e) {
                if (!TableStream.isLoss(e)) {
                    throw e;
                }
                loss = e.code() == ErrorCode.ROW_NOT_FOUND || e.code() == ErrorCode.ROW_DUPLICATED ? differs(e) : e;
            }
        }

        @Override
        public void change(RowChange change) {
            isChanged = true;
            change.applyTo(ingest, number);
        }

        @Override
        public void alter(ChangedColumns changed, String origin) {
            changed.reportTo(ingest, number);
            if (!origin.equals(stream.table().origin())) {
                ingest.note(number, origin);
            }
        }
    }

    private static LockstepException differs(LockstepException misfit) {
        return ErrorCode.SOURCE_DIFFERS
                .error(
                        "the table was changed with no trace in the binary log, as by a foreign key's action or with sql_log_bin off: "
                                + misfit.getMessage(),
                        misfit)
                .with(Fact.KEY, misfit.facts().get(Fact.KEY));
    }
}
