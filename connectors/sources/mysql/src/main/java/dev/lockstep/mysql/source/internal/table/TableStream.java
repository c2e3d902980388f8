package dev.lockstep.mysql.source.internal.table;

import static java.util.stream.Collectors.joining;

import dev.lockstep.debezium.engine.internal.RowChange;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.mysql.ddl.internal.Cascade;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.mysql.source.internal.log.LogEntry;
import dev.lockstep.mysql.source.internal.log.LoggedRows;
import dev.lockstep.mysql.source.internal.log.LoggedStatement;
import dev.lockstep.mysql.source.internal.log.TableMap;
import dev.lockstep.mysql.source.internal.server.Replication;
import dev.lockstep.mysql.source.internal.server.ServerSettings;
import dev.lockstep.spi.internal.source.SourceTable;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the log for one table, for as long as the table's history stays as it is. */
public final class TableStream {
    private final SourceTable table;
    private final ServerSettings server;
    private final History history;
    private final Shape shape;
    private final RowAligner aligner;
    private final Set<String> outgrown = new HashSet<>();

    /** Takes what the log does to a table. */
    public interface Listener {
        /** At least one side is there. */
        void change(byte @Nullable [] before, byte @Nullable [] after);

        void truncate();

        /** @param origin the table's history now */
        void alter(ChangedColumns changed, String origin);
    }

    public TableStream(SourceTable table, ServerSettings server) {
        this.table = table;
        this.server = server;
        history = History.parse(table.origin());
        shape = history.shapeOf(table);
        aligner = new RowAligner(shape, outgrown::add);
    }

    /** Whether an error means that the log does not tell what has become of a table, so that reading it again would not help. */
    public static boolean isLoss(LockstepException error) {
        return switch (error.code()) {
            case SOURCE_SETUP, VIEW_MAY_DIFFER, ROW_CONTRADICTED -> true;
            default -> RowChange.isMisfit(error);
        };
    }

    public SourceTable table() {
        return table;
    }

    /** The table's origin with the server's present mark, or nothing if the server has replicated changes that the log lacks. */
    public Optional<String> originAfter(Replication now) {
        return now.isLoggedSince(history.replicationMark())
                ? Optional.of(new History(history.steps(), now.mark()).text())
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
        requireShape(rows.table());
        rows.read((before, after) -> listener.change(align(before), align(after)));
        if (!table.altered().containsAll(outgrown)) {
            listener.alter(new ChangedColumns(Set.copyOf(outgrown), shape.describe()), table.origin());
        }
        outgrown.clear();
    }

    private byte @Nullable [] align(Serializable @Nullable [] cells) {
        return cells == null ? null : aligner.align(cells, LoggedCells::valueOf);
    }

    /** MariaDB logs the hash of each long UNIQUE as a BIGINT after the last column. */
    private void requireShape(TableMap logged) {
        List<Shape.Slot> slots = shape.slots();
        boolean fits = logged.width() >= slots.size();
        for (int i = 0; fits && i < logged.width(); i++) {
            fits = i < slots.size()
                    ? !slots.get(i).isRead()
                            || logged.type(i) == LoggedCells.typeOf(slots.get(i).column())
                    : logged.type(i) == LoggedCells.BIGINT;
        }
        if (!fits) {
            throw ErrorCode.SCHEMA_CHANGED.error("the log's rows do not have the columns " + shape.describe()
                    + ", and no logged statement says why");
        }
    }

    private void readStatement(LoggedStatement statement, Listener listener) {
        MySqlStatement meaning = statement.meaning();
        MySqlStatement.Effect effect = meaning.effectOn(table.name(), server.ignoresCase());
        if (statement.usesTemporaryTable()
                && (effect == MySqlStatement.Effect.TRUNCATION || effect == MySqlStatement.Effect.ALTERATION)) {
            throw ErrorCode.SOURCE_SETUP.error("a statement may have meant a temporary table of the same name");
        }
        switch (effect) {
            case TRUNCATION -> listener.truncate();
            case ALTERATION -> readAlteration(statement, listener);
            case CREATION, DROP, RENAMING, HIDDEN_CHANGE -> throw ErrorCode.SCHEMA_CHANGED.error(meaning.cause());
            case NONE -> {}
        }
    }

    private void readAlteration(LoggedStatement statement, Listener listener) {
        Shape next = alter(statement);
        // Later views are no longer refused, so the store must catch up on what the action has changed.
        if (!server.logsCascades() && !next.cascades().containsAll(shape.cascades())) {
            throw ErrorCode.SCHEMA_CHANGED.error("a foreign key was dropped whose action left no trace in the log");
        }
        List<Cascade> added =
                server.logsCascades() ? List.of() : statement.meaning().addedCascades();
        Set<String> cascaded = NewCascades.changedColumns(shape.cascades(), added, next);
        if (!cascaded.isEmpty()) {
            String causes = added.stream().map(Cascade::cause).collect(joining("; "));
            listener.alter(new ChangedColumns(cascaded, next.describe() + "; " + causes), table.origin());
        }
        if (!next.equals(shape)) {
            listener.alter(
                    new ChangedColumns(next.altered(), next.describe()),
                    history.then(statement).text());
        }
    }

    private Shape alter(LoggedStatement statement) {
        try {
            return Alteration.apply(shape, statement.meaning().actions());
        } catch (LockstepException e) {
            throw isLoss(e) ? e : ErrorCode.SCHEMA_CHANGED.error("an ALTER TABLE cannot be read: " + e.getMessage(), e);
        }
    }
}
