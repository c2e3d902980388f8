package dev.lockstep.mysql.source.internal;

import dev.lockstep.database.internal.ChangedColumns;
import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.FollowedTables;
import dev.lockstep.database.internal.TableChange;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.source.internal.log.LogEntry;
import dev.lockstep.mysql.source.internal.server.ReplicaState;
import dev.lockstep.mysql.source.internal.server.ServerSettings;
import dev.lockstep.mysql.source.internal.table.TableLogReader;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads the log for each followed table. If the log does not say what happened to a table's rows, the table is
 * reported for repair at that position.
 */
final class MySqlFollowedTables extends FollowedTables<LogEntry> {
    private final ServerSettings server;
    private List<Followed> followed = List.of();

    MySqlFollowedTables(FollowContext context, ServerSettings server) {
        super(context);
        this.server = server;
    }

    @Override
    protected void follow(List<TypedTable> tables) {
        followed = tables.stream()
                .map(table -> new Followed(new TableLogReader(table, server)))
                .toList();
    }

    @Override
    protected void decode(LogEntry entry) {
        for (Followed each : followed) {
            attempt(each.table, () -> each.reader.read(entry, each));
        }
    }

    @Override
    protected boolean isTableFailure(LockstepException error) {
        return TableLogReader.isLoss(error);
    }

    @Override
    protected boolean settle(TypedTable table, LockstepException failure, String transaction) {
        switch (failure.code()) {
            // No snapshot mends a cascade that the log will go on leaving out.
            case VIEW_MAY_DIFFER -> context.reporter().lost(table, failure);
            case ROW_NOT_FOUND, ROW_DUPLICATED, ROW_CONTRADICTED ->
                context.reporter()
                        .needsRepair(
                                table,
                                "the table was changed with no trace in the binary log, as with sql_log_bin off");
            default -> context.reporter().needsRepair(table, failure.plainMessage());
        }
        return false;
    }

    /** {@link MySqlLog} moves the position now and then, which saves a sync for each transaction of another database. */
    @Override
    protected boolean storesEveryPosition() {
        return false;
    }

    /**
     * Repairs the tables that the server may have changed as a replica without logging it, and tells whether there were any.
     * Call it between transactions.
     */
    boolean repairAfter(ReplicaState replication) {
        refresh();
        boolean isRepairing = false;
        for (Followed each : followed) {
            Optional<String> origin = each.reader.originAfter(replication);
            origin.ifPresentOrElse(
                    each::storeOrigin,
                    () -> context.reporter()
                            .needsRepair(each.table, "the server has replicated changes without log_slave_updates"));
            isRepairing |= origin.isEmpty();
        }
        return isRepairing;
    }

    private final class Followed implements TableLogReader.Listener {
        private final TableLogReader reader;
        private final TypedTable table;

        Followed(TableLogReader reader) {
            this.reader = reader;
            table = reader.table();
        }

        /** The log has whole old rows, and the store compares them with its own, to notice changes that were not logged. */
        @Override
        public void change(byte @Nullable [] before, byte @Nullable [] after) {
            write(table, TableChange.compared(before, after));
        }

        @Override
        public void truncate() {
            write(table, TableChange.truncation());
        }

        @Override
        public void redefine(ChangedColumns changed, String origin) {
            if (report(table, changed)) {
                storeOrigin(origin);
            }
        }

        void storeOrigin(String origin) {
            if (!origin.equals(table.origin())) {
                context.reporter().originChanged(table, origin);
            }
        }
    }
}
