package dev.lockstep.mysql.source.internal;

import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.LogPosition;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.mysql.source.internal.ddl.DdlReader;
import dev.lockstep.mysql.source.internal.ddl.InPlaceChange;
import dev.lockstep.mysql.source.internal.ddl.MySqlOrigin;
import dev.lockstep.mysql.source.internal.ddl.Renames;
import dev.lockstep.mysql.source.internal.log.LoggedStatement;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.spi.internal.source.Redefinition;
import dev.lockstep.spi.internal.source.ReporterDetails;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Applies the log's DDL to the store, at the commit of each statement: the changes in place to the followed tables, and the new
 * names to the tables that wait for a repair.
 *
 * <p>A report is durable at once and does not move the store's position. So the position is written before a statement and after
 * it, and the origin names the statement. After a crash only that one can come again, and it is passed over.
 */
final class LoggedMigrations {
    private final FollowContext context;
    private final DdlReader ddl;

    LoggedMigrations(FollowContext context, DdlReader ddl) {
        this.context = context;
        this.ddl = ddl;
    }

    private ReporterDetails reporter() {
        return ReporterDetails.of(context.reporter());
    }

    /** Gives each followed table that an earlier release has left the definition that its history has at a position. */
    void convertHistories(BinlogPosition position) {
        for (TypedTable table : context.followed()) {
            if (MySqlOrigin.isHistory(table)) {
                MySqlOrigin origin = MySqlOrigin.ofHistory(table, position);
                Relation now = origin.definition().relation();
                String text = origin.with(Renames.none(table.name()), "").text();
                if (now.equals(table.relation()) && table.altered().isEmpty()) {
                    reporter().originChanged(table, text);
                } else {
                    Map<String, String> formerNames =
                            origin.renames().survivors(table.relation().schema().names(), origin.definition());
                    formerNames.values().removeAll(table.altered());
                    Redefinition how = new Redefinition(formerNames, Map.of(), "it was altered");
                    reporter().redefine(table.redefined(now, how).withOrigin(text));
                }
            }
        }
    }

    /** Call it after the tables that the statement has spoiled have been reported. */
    void commit(LoggedStatement statement, List<InPlaceChange> changes, LogPosition end) {
        List<TypedTable> redefined = new ArrayList<>();
        for (InPlaceChange change : changes) {
            if (change instanceof InPlaceChange.NewDefinition) {
                redefined.add(change.table());
            } else if (change instanceof InPlaceChange.EmptiedPartitions emptied) {
                removeRows(emptied);
            } else {
                reporter().originChanged(change.table(), change.table().origin());
            }
        }
        if (!redefined.isEmpty()) {
            reporter().redefine(redefined);
        }
        if (!statement.usesTemporaryTable()) {
            context.wanted().stream().filter(this::awaitsRepair).forEach(table -> noteRenames(table, statement));
        }
        context.writer().write(context.writer().newBatch().commit(null, null, end.text()));
    }

    private void removeRows(InPlaceChange.EmptiedPartitions emptied) {
        String cause = "a partition was dropped or truncated";
        try {
            reporter().removeRows(emptied.table(), emptied.isGone(), cause);
        } catch (LockstepException e) {
            if (e.code() != ErrorCode.SCHEMA_CHANGED) {
                throw e;
            }
            context.writer().discard();
            reporter().needsRepair(emptied.table(), cause + ", and the stored rows do not tell which were in it");
        }
    }

    private boolean awaitsRepair(TypedTable wanted) {
        return !wanted.origin().isEmpty()
                && context.followed().stream().noneMatch(table -> table.number() == wanted.number());
    }

    private void noteRenames(TypedTable table, LoggedStatement statement) {
        MySqlOrigin origin = MySqlOrigin.of(table);
        if (!origin.lastStatement().equals(statement.transaction())) {
            Renames next = ddl.renamesAfter(table, origin.renames(), statement);
            if (!next.equals(origin.renames())) {
                reporter()
                        .originChanged(
                                table,
                                origin.with(next, statement.transaction()).text());
            }
        }
    }
}
