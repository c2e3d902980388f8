package dev.lockstep.mysql.source.internal.table;

import static java.util.stream.Collectors.joining;

import dev.lockstep.database.internal.ChangedColumns;
import dev.lockstep.database.internal.TableFailures;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.mysql.ddl.internal.Cascade;
import dev.lockstep.mysql.ddl.internal.MySqlColumn;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.mysql.source.internal.ddl.DdlReader;
import dev.lockstep.mysql.source.internal.ddl.InPlaceChange;
import dev.lockstep.mysql.source.internal.ddl.MySqlOrigin;
import dev.lockstep.mysql.source.internal.log.LogEntry;
import dev.lockstep.mysql.source.internal.log.LoggedRows;
import dev.lockstep.mysql.source.internal.log.LoggedStatement;
import dev.lockstep.mysql.source.internal.log.TableMap;
import dev.lockstep.mysql.source.internal.server.ServerSettings;
import dev.lockstep.spi.internal.source.TypedTable;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the log for one table, for as long as the table's origin stays as it is. */
public final class TableLogReader {
    private final TypedTable table;
    private final DdlReader ddl;
    private final ServerSettings server;
    private final MySqlOrigin origin;
    private final CellRowAligner aligner;

    /** Takes what the log does to a table. */
    public interface Listener {
        /** At least one side is there. */
        void change(byte @Nullable [] before, byte @Nullable [] after);

        void truncate();

        /** The log will lack some changes of these columns from here on. */
        void lose(ChangedColumns columns);

        /** The statement is a transaction of its own, and takes effect at its commit. */
        void migrate(InPlaceChange change);
    }

    public TableLogReader(TypedTable table, DdlReader ddl) {
        this.table = table;
        this.ddl = ddl;
        server = ddl.server();
        origin = MySqlOrigin.of(table);
        aligner = new CellRowAligner(table, origin.definition());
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

    public MySqlOrigin origin() {
        return origin;
    }

    /** Fails with a {@linkplain #isLoss loss} at an entry after which the table's rows cannot be known. */
    public void read(LogEntry entry, Listener listener) {
        if (entry instanceof LoggedRows rows) {
            if (isOfTable(rows.table().name())) {
                requireLayout(rows.table());
                rows.read((before, after) -> listener.change(align(before), align(after)));
            }
        } else if (entry instanceof LoggedStatement statement) {
            if (!statement.transaction().equals(origin.lastStatement())) {
                readStatement(statement, listener);
            }
        } else if (entry instanceof LogEntry.Gap gap
                && (gap.tables().isEmpty() || gap.tables().stream().anyMatch(this::isOfTable))) {
            throw ErrorCode.SOURCE_SETUP.error(gap.cause());
        }
    }

    private boolean isOfTable(RelationName name) {
        return server.isSameTable(name, table.name());
    }

    private byte @Nullable [] align(Serializable @Nullable [] cells) {
        return cells == null ? null : aligner.align(cells, LoggedCells::valueOf);
    }

    /** MariaDB logs the hash of each long UNIQUE as a BIGINT after the last column. */
    private void requireLayout(TableMap logged) {
        List<MySqlColumn> columns = origin.definition().columns();
        boolean fits = logged.width() >= columns.size();
        for (int i = 0; fits && i < logged.width(); i++) {
            fits = i < columns.size()
                    ? !aligner.reads(i) || logged.type(i) == LoggedCells.typeOf(columns.get(i))
                    : logged.type(i) == LoggedCells.BIGINT;
        }
        if (!fits) {
            throw ErrorCode.SCHEMA_CHANGED.error("the log's rows do not have the columns "
                    + table.relation().schema().describe() + ", and no logged statement says why");
        }
    }

    private void readStatement(LoggedStatement statement, Listener listener) {
        MySqlStatement parsed = statement.parsed();
        MySqlStatement.Effect effect = parsed.effectOn(table.name(), server.ignoresCase());
        boolean isMigration = ddl.concerns(table, origin.renames(), parsed);
        if (statement.usesTemporaryTable() && (isMigration || effect == MySqlStatement.Effect.TRUNCATION)) {
            throw ErrorCode.SOURCE_SETUP.error("a statement may have meant a temporary table of the same name");
        } else if (isMigration) {
            migrate(statement, listener);
        } else if (effect == MySqlStatement.Effect.TRUNCATION) {
            listener.truncate();
        } else if (effect != MySqlStatement.Effect.NONE) {
            throw ErrorCode.SCHEMA_CHANGED.error(parsed.cause());
        }
    }

    private void migrate(LoggedStatement statement, Listener listener) {
        Optional<InPlaceChange> change = ddl.read(table, origin, statement);
        List<Cascade> added =
                server.logsCascades() ? List.of() : statement.parsed().addedCascades();
        if (!added.isEmpty() && change.isPresent()) {
            // The foreign key names the new columns. The repair's snapshot judges it by those.
            throw ErrorCode.SCHEMA_CHANGED.error("a foreign key with an action was added along with other changes");
        }
        Set<String> cascaded = NewCascades.changedColumns(origin.definition().cascades(), added, origin.definition());
        if (!cascaded.isEmpty()) {
            listener.lose(new ChangedColumns(
                    cascaded, added.stream().map(Cascade::cause).collect(joining("; "))));
        }
        change.ifPresent(listener::migrate);
    }
}
