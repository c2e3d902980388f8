package dev.lockstep.mysql.source.internal.ddl;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.mysql.ddl.internal.MySqlColumn;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.mysql.ddl.internal.MySqlTable;
import dev.lockstep.mysql.source.internal.log.LoggedStatement;
import dev.lockstep.mysql.source.internal.server.MySqlAddress;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import dev.lockstep.mysql.source.internal.server.ServerCollations;
import dev.lockstep.mysql.source.internal.server.ServerSettings;
import dev.lockstep.spi.internal.source.Redefinition;
import dev.lockstep.spi.internal.source.StoreDetails;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Decides for one table what an ALTER TABLE or a RENAME TABLE leads to: nothing, a change in place, or a repair. */
public record DdlReader(MySqlAddress address, ServerSettings server, StoreDetails store) {
    /** Whether a statement alters or renames a table, or gives another table its name. */
    public boolean concerns(TypedTable table, Renames names, MySqlStatement statement) {
        return alters(names.table(), statement)
                || !transfer(table, names, statement).equals(new NameTransfer(names.table(), false));
    }

    private boolean alters(RelationName name, MySqlStatement statement) {
        return statement
                .alteredTable()
                .filter(altered -> server.isSameTable(altered, name))
                .isPresent();
    }

    private NameTransfer transfer(TypedTable table, Renames names, MySqlStatement statement) {
        return statement.renames().isEmpty() && statement.createdTable().isEmpty()
                ? new NameTransfer(names.table(), false)
                : NameTransfer.of(statement, names, store.namesInUse(table), server);
    }

    /** What a table and its columns are called after a statement. */
    public Renames renamesAfter(TypedTable table, Renames before, LoggedStatement statement) {
        MySqlStatement parsed = statement.parsed();
        Renames columns = alters(before.table(), parsed)
                ? before.after(parsed.actions(), table.relation().schema().names(), statement.endSeconds())
                : before;
        return columns.after(transfer(table, before, parsed));
    }

    /** Reads a statement that {@link #concerns} a followed table. Fails with SCHEMA_CHANGED if the table must be copied again. */
    public Optional<InPlaceChange> read(TypedTable table, MySqlOrigin origin, LoggedStatement statement) {
        try {
            return interpret(table, origin, statement);
        } catch (LockstepException e) {
            throw e.code() == ErrorCode.SQL_SYNTAX
                    ? ErrorCode.SCHEMA_CHANGED.error("an ALTER TABLE cannot be read: " + e.plainMessage(), e)
                    : e;
        }
    }

    private Optional<InPlaceChange> interpret(TypedTable table, MySqlOrigin origin, LoggedStatement statement) {
        MySqlStatement parsed = statement.parsed();
        if (transfer(table, origin.renames(), parsed).isReplaced()) {
            throw ErrorCode.SCHEMA_CHANGED.error("another table has taken the name");
        } else if (parsed.ignoresErrors()) {
            throw ErrorCode.SCHEMA_CHANGED.error("ALTER IGNORE TABLE may have deleted or changed rows");
        }
        Renames renames = renamesAfter(table, origin.renames(), statement);
        MySqlTable now = alter(table, origin.definition(), renames, statement).named(renames.table());
        Partitioning.Change partitions = Partitioning.after(
                origin.partitioning(), parsed.actions(), new StatementZone(address, statement)::unixTime);
        Optional<Partitioning> partitioning = partitions.next().flatMap(next -> next.keptThrough(renames));
        String next = MySqlOrigin.of(now, partitioning, origin.replicationMark())
                .with(renames.settled(), statement.transaction())
                .text();

        if (partitions.emptied().isPresent()) {
            return Optional.of(new InPlaceChange.EmptiedPartitions(
                    table.withOrigin(next), partitions.emptied().get().in(now, collationsOf(now))));
        } else if (!now.equals(origin.definition()) || !renames.equals(origin.renames())) {
            Redefinition how = new Redefinition(
                    renames.survivors(table.relation().schema().names(), now),
                    Map.of(),
                    parsed.actions().atEnd()
                            ? "it was renamed"
                            : "ALTER TABLE has run with " + parsed.actions().brief());
            return Optional.of(new InPlaceChange.NewDefinition(
                    table.redefined(now.relation(), how.withCollations(collationsOf(now)))
                            .withOrigin(next)));
        }
        return partitioning.equals(origin.partitioning())
                ? Optional.empty()
                : Optional.of(new InPlaceChange.NewOrigin(table.withOrigin(next)));
    }

    private MySqlTable alter(TypedTable table, MySqlTable before, Renames renames, LoggedStatement statement) {
        AlterTable.Result result = AlterTable.apply(
                before, statement.parsed().actions(), new TypeChanges(statement.isStrict(), statement.padsChars()));
        Set<String> rewritten = new TreeSet<>(result.rewritten());
        rewritten.addAll(new StatementZone(address, statement).rewrittenColumns(before));
        for (String column : rewritten) {
            if (!table.omitted().contains(column) && !renames.dropped().contains(column)) {
                throw ErrorCode.SCHEMA_CHANGED.error(
                        "an ALTER TABLE may have converted the values of the column " + column);
            }
        }
        // The views hold for a repair, which gives another column the time to take the name.
        for (String column : renames.dropped()) {
            if (store.isRead(table, column)) {
                throw ErrorCode.SCHEMA_CHANGED.error("the column " + column + " was dropped");
            }
        }
        // Later views are no longer refused, so the store must catch up on what the action has changed.
        if (!server.logsCascades()
                && result.table().cascades().size() < before.cascades().size()) {
            throw ErrorCode.SCHEMA_CHANGED.error("a foreign key was dropped whose action left no trace in the log");
        }
        // The repair's snapshot refuses a table whose rows can no longer be read or found.
        if (result.table().columns().stream()
                .anyMatch(column -> column.storage() == MySqlColumn.Storage.COMPRESSED
                        || (!column.isReadable() && result.table().key().contains(column.name())))) {
            throw ErrorCode.SCHEMA_CHANGED.error("the table has a column of a type that only the server can tell");
        }
        return result.table();
    }

    private Map<String, Collation> collationsOf(MySqlTable table) {
        try (MySqlSession session = MySqlSession.open(address)) {
            return ServerCollations.ofColumns(session, table);
        }
    }
}
