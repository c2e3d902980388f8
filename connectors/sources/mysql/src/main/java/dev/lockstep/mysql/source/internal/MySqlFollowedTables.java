package dev.lockstep.mysql.source.internal;

import dev.lockstep.database.internal.ChangedColumns;
import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.FollowedTables;
import dev.lockstep.database.internal.LogPosition;
import dev.lockstep.database.internal.TableChange;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.source.internal.ddl.DdlReader;
import dev.lockstep.mysql.source.internal.ddl.InPlaceChange;
import dev.lockstep.mysql.source.internal.log.LogEntry;
import dev.lockstep.mysql.source.internal.log.LoggedStatement;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.ReplicaState;
import dev.lockstep.mysql.source.internal.table.TableLogReader;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the log for each followed table. If the log does not say what happened to a table's rows, the table is
 * reported for repair at that position.
 */
final class MySqlFollowedTables extends FollowedTables<LogEntry> {
    private final DdlReader ddl;
    private final LoggedMigrations migrations;
    private final Runnable storePosition;
    private List<Followed> followed = List.of();

    // The open transaction.
    private boolean hasEntries;
    private @Nullable LoggedStatement definingStatement;
    private final List<InPlaceChange> changesInPlace = new ArrayList<>();

    /** @param storePosition writes the end of the last transaction as the store's position */
    MySqlFollowedTables(FollowContext context, DdlReader ddl, BinlogPosition start, Runnable storePosition) {
        super(context);
        this.ddl = ddl;
        this.storePosition = storePosition;
        migrations = new LoggedMigrations(context, ddl);
        migrations.convertHistories(start);
    }

    @Override
    protected void follow(List<TypedTable> tables) {
        followed = tables.stream()
                .map(table -> new Followed(new TableLogReader(table, ddl)))
                .toList();
    }

    @Override
    protected void decode(LogEntry entry) {
        if (entry instanceof LoggedStatement statement && statement.parsed().definesTables()) {
            definingStatement = statement;
            if (!hasEntries) {
                storePosition.run();
            }
        }
        hasEntries = true;
        for (Followed each : followed) {
            attempt(each.table, () -> each.reader.read(entry, each));
        }
    }

    @Override
    public void commit(String transaction, Instant time, LogPosition end) {
        LoggedStatement statement = definingStatement;
        List<InPlaceChange> changes = List.copyOf(changesInPlace);
        forgetTransaction();
        super.commit(transaction, time, end);
        if (statement != null) {
            migrations.commit(statement, changes, end);
        }
    }

    @Override
    public void discard() {
        forgetTransaction();
        super.discard();
    }

    private void forgetTransaction() {
        hasEntries = false;
        definingStatement = null;
        changesInPlace.clear();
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
            if (replication.isLoggedSince(each.reader.origin().replicationMark())) {
                each.note(replication);
            } else {
                context.reporter()
                        .needsRepair(each.table, "the server has replicated changes without log_slave_updates");
                isRepairing = true;
            }
        }

        return isRepairing;
    }

    /** Notes the replication of a server that has taken over, which is known to have every change that the store has. */
    void moveTo(ReplicaState replication) {
        refresh();
        followed.forEach(each -> each.note(replication));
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
        public void lose(ChangedColumns columns) {
            report(table, columns);
        }

        @Override
        public void migrate(InPlaceChange change) {
            changesInPlace.add(change);
        }

        void note(ReplicaState replication) {
            if (!replication.mark().equals(reader.origin().replicationMark())) {
                context.reporter()
                        .originChanged(
                                table,
                                reader.origin().withMark(replication.mark()).text());
            }
        }
    }
}
