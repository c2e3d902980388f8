package dev.lockstep.mysql.source.internal.table;

import static java.util.stream.Collectors.joining;

import dev.lockstep.database.internal.ChangedColumns;
import dev.lockstep.database.internal.TableFailures;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.mysql.ddl.internal.Cascade;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.mysql.source.internal.log.LogEntry;
import dev.lockstep.mysql.source.internal.log.LoggedRows;
import dev.lockstep.mysql.source.internal.log.LoggedStatement;
import dev.lockstep.mysql.source.internal.log.TableMap;
import dev.lockstep.mysql.source.internal.server.ReplicaState;
import dev.lockstep.mysql.source.internal.server.ServerSettings;
import dev.lockstep.spi.internal.source.TypedTable;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the log for one table, for as long as the table's history stays as it is. */
public final class TableLogReader {
    private final TypedTable table;
    private final ServerSettings server;
    private final DefinitionHistory history;
    private final ColumnLayout layout;
    private final CellRowAligner aligner;
    private final Set<String> outgrown = new HashSet<>();

    /** Takes what the log does to a table. */
    public interface Listener {
        /** At least one side is there. */
        void change(byte @Nullable [] before, byte @Nullable [] after);

        void truncate();

        /** @param origin the table's history now */
        void redefine(ChangedColumns changed, String origin);
    }

    public TableLogReader(TypedTable table, ServerSettings server) {
        this.table = table;
        this.server = server;
        history = DefinitionHistory.parse(table.origin());
        layout = history.layoutOf(table);
        aligner = new CellRowAligner(layout, outgrown::add);
    }

    /** Whether an error means that the log does not tell what has become of a table, so that reading it again would not help. */
    public static boolean isLoss(LockstepException error) {
        return switch (error.code()) {
            case SOURCE_SETUP, VIEW_MAY_DIFFER -> true;
            default -> TableFailures.isMismatch(error);
        };
    }

    public TypedTable table() {
        return table;
    }

    /** The table's origin with the server's present mark, or nothing if the server has replicated changes that the log lacks. */
    public Optional<String> originAfter(ReplicaState now) {
        return now.isLoggedSince(history.replicationMark())
                ? Optional.of(new DefinitionHistory(history.steps(), now.mark()).text())
                : Optional.empty();
    }

    /** Fails with a {@linkplain #isLoss loss} at an entry after which the table's rows cannot be known. */
    public void read(LogEntry entry, Listener listener) {
        if (entry instanceof LoggedRows rows) {
            if (isOfTable(rows.table().name())) {
                readRows(rows, listener);
            }
        } else if (entry instanceof LoggedStatement statement) {
            if (!history.includes(statement)) {
                readStatement(statement, listener);
            }
        } else if (entry instanceof LogEntry.Gap gap
                && (gap.tables().isEmpty() || gap.tables().stream().anyMatch(this::isOfTable))) {
            throw ErrorCode.SOURCE_SETUP.error(gap.cause());
        }
    }

    private boolean isOfTable(RelationName name) {
        return server.ignoresCase()
                ? name.name().equalsIgnoreCase(table.name().name())
                        && name.toString().equalsIgnoreCase(table.name().toString())
                : name.equals(table.name());
    }

    private void readRows(LoggedRows rows, Listener listener) {
        requireLayout(rows.table());
        rows.read((before, after) -> listener.change(align(before), align(after)));
        if (!table.altered().containsAll(outgrown)) {
            listener.redefine(new ChangedColumns(Set.copyOf(outgrown), layout.describe()), table.origin());
        }
        outgrown.clear();
    }

    private byte @Nullable [] align(Serializable @Nullable [] cells) {
        return cells == null ? null : aligner.align(cells, LoggedCells::valueOf);
    }

    /** MariaDB logs the hash of each long UNIQUE as a BIGINT after the last column. */
    private void requireLayout(TableMap logged) {
        List<ColumnLayout.Slot> slots = layout.slots();
        boolean fits = logged.width() >= slots.size();
        for (int i = 0; fits && i < logged.width(); i++) {
            fits = i < slots.size()
                    ? !slots.get(i).isRead()
                            || logged.type(i) == LoggedCells.typeOf(slots.get(i).column())
                    : logged.type(i) == LoggedCells.BIGINT;
        }
        if (!fits) {
            throw ErrorCode.SCHEMA_CHANGED.error("the log's rows do not have the columns " + layout.describe()
                    + ", and no logged statement says why");
        }
    }

    private void readStatement(LoggedStatement statement, Listener listener) {
        MySqlStatement parsed = statement.parsed();
        MySqlStatement.Effect effect = parsed.effectOn(table.name(), server.ignoresCase());
        if (statement.usesTemporaryTable()
                && (effect == MySqlStatement.Effect.TRUNCATION || effect == MySqlStatement.Effect.ALTERATION)) {
            throw ErrorCode.SOURCE_SETUP.error("a statement may have meant a temporary table of the same name");
        }
        switch (effect) {
            case TRUNCATION -> listener.truncate();
            case ALTERATION -> readAlteration(statement, listener);
            case CREATION, DROP, RENAMING, HIDDEN_CHANGE -> throw ErrorCode.SCHEMA_CHANGED.error(parsed.cause());
            case NONE -> {}
        }
    }

    private void readAlteration(LoggedStatement statement, Listener listener) {
        ColumnLayout next = alter(statement);
        // Later views are no longer refused, so the store must catch up on what the action has changed.
        if (!server.logsCascades() && !next.cascades().containsAll(layout.cascades())) {
            throw ErrorCode.SCHEMA_CHANGED.error("a foreign key was dropped whose action left no trace in the log");
        }
        List<Cascade> added =
                server.logsCascades() ? List.of() : statement.parsed().addedCascades();
        Set<String> cascaded = NewCascades.changedColumns(layout.cascades(), added, next);
        if (!cascaded.isEmpty()) {
            String causes = added.stream().map(Cascade::cause).collect(joining("; "));
            listener.redefine(new ChangedColumns(cascaded, next.describe() + "; " + causes), table.origin());
        }
        if (!next.equals(layout)) {
            listener.redefine(
                    new ChangedColumns(next.altered(), next.describe()),
                    history.then(statement).text());
        }
    }

    private ColumnLayout alter(LoggedStatement statement) {
        try {
            return AlterTable.apply(layout, statement.parsed().actions());
        } catch (LockstepException e) {
            throw isLoss(e)
                    ? e
                    : ErrorCode.SCHEMA_CHANGED.error("an ALTER TABLE cannot be read: " + e.plainMessage(), e);
        }
    }
}
