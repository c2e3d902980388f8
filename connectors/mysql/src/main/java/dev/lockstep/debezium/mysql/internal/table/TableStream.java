package dev.lockstep.debezium.mysql.internal.table;

import dev.lockstep.debezium.engine.internal.RowChange;
import dev.lockstep.debezium.engine.internal.RowChange.Operation;
import dev.lockstep.debezium.mysql.internal.log.LogEntry;
import dev.lockstep.debezium.mysql.internal.log.LoggedRows;
import dev.lockstep.debezium.mysql.internal.log.LoggedStatement;
import dev.lockstep.debezium.mysql.internal.log.TableMap;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.source.SourceTable;
import dev.lockstep.format.internal.type.RelationName;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the log for one table, for as long as the table's history stays as it is. */
public final class TableStream {
    private final SourceTable table;
    private final boolean ignoresCase;
    private final History history;
    private final Shape shape;
    private final RowAligner aligner;
    private final Set<String> outgrown = new HashSet<>();

    /** Takes what the log does to a table. */
    public interface Listener {
        void change(RowChange change);

        /** @param origin the table's history now */
        void alter(ChangedColumns changed, String origin);
    }

    /** @param ignoresCase whether the server does so in the names of tables */
    public TableStream(SourceTable table, boolean ignoresCase) {
        this.table = table;
        this.ignoresCase = ignoresCase;
        history = History.parse(table.origin());
        shape = history.shapeOf(table.relation());
        aligner = new RowAligner(shape, outgrown::add);
    }

    /** Whether an error means that a table cannot be followed any further, so that no retry would help. */
    public static boolean isLoss(LockstepException error) {
        return RowChange.isMisfit(error) || error.code() == ErrorCode.SOURCE_SETUP;
    }

    public SourceTable table() {
        return table;
    }

    /**
     * Fails with a {@linkplain #isLoss loss} at an entry after which the table's rows cannot be known.
     *
     * @param isChanged whether the open transaction has changed the table
     */
    public void read(LogEntry entry, boolean isChanged, Listener listener) {
        if (entry instanceof LoggedRows rows) {
            if (isOfTable(rows.table().name())) {
                readRows(rows, listener);
            }
        } else if (entry instanceof LoggedStatement statement) {
            if (!history.includes(statement)) {
                readStatement(statement, listener);
            }
        } else if (entry instanceof LogEntry.Gap gap) {
            throw ErrorCode.SOURCE_SETUP.error(gap.cause());
        } else if (entry instanceof LogEntry.Prepared && isChanged) {
            throw ErrorCode.SOURCE_SETUP.error(
                    "a two-phase XA transaction has changed the table, and the log has its rows before it says whether they count");
        }
    }

    private boolean isOfTable(RelationName name) {
        return ignoresCase
                ? name.name().equalsIgnoreCase(table.name().name())
                        && name.toString().equalsIgnoreCase(table.name().toString())
                : name.equals(table.name());
    }

    private void readRows(LoggedRows rows, Listener listener) {
        requireShape(rows.table());
        rows.read((before, after) -> listener.change(new RowChange(
                before == null ? Operation.INSERT : after == null ? Operation.DELETE : Operation.UPDATE,
                align(before),
                align(after))));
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
        switch (StatementReader.effectOf(statement, table.name(), ignoresCase)) {
            case TRUNCATION -> listener.change(new RowChange(Operation.TRUNCATE, null, null));
            case ALTERATION -> {
                Shape next = alter(statement);
                if (!next.equals(shape)) {
                    listener.alter(
                            new ChangedColumns(next.altered(), next.describe()),
                            history.then(statement).text());
                }
            }
            case NONE -> {}
        }
    }

    private Shape alter(LoggedStatement statement) {
        try {
            return Alteration.apply(shape, StatementReader.actionsOf(statement.words()));
        } catch (LockstepException e) {
            throw isLoss(e) ? e : ErrorCode.SCHEMA_CHANGED.error("an ALTER TABLE cannot be read: " + e.getMessage(), e);
        }
    }
}
