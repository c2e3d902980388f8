package dev.lockstep.mysql.source.internal.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.database.internal.ChangedColumns;
import dev.lockstep.database.internal.DatabaseSnapshot;
import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Finding;
import dev.lockstep.format.internal.catalog.TableUse;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.MySqlAddress;
import dev.lockstep.mysql.source.internal.server.MySqlServerRequirements;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import dev.lockstep.mysql.source.internal.server.ReplicaState;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Some tables as they were at one place in the log, so that rows and stream neither overlap nor leave a gap. It keeps DDL off
 * them until it is closed.
 */
public final class MySqlSnapshot implements DatabaseSnapshot {
    private final MySqlSession reader;
    private final List<TypedTable> tables;
    private final boolean isForStore;
    private final Map<RelationName, CreateStatement> definitions;
    private final BinlogPosition position;
    private final Instant time;

    private MySqlSnapshot(MySqlSession reader, List<TypedTable> tables, boolean isForStore) {
        this.reader = reader;
        this.tables = tables;
        this.isForStore = isForStore;
        definitions = define(reader, tables);
        position = SnapshotStart.begin(reader, definitions.keySet());
        time = Instant.EPOCH.plus(
                Long.parseLong(reader.text("SELECT CAST(unix_timestamp(now(6)) * 1000000 AS SIGNED)")),
                ChronoUnit.MICROS);
        tables.forEach(table -> reader.execute("SELECT 1 FROM " + TokenCursor.quote(table.name()) + " LIMIT 0"));
        // Definitions have no snapshot. One that is the same before it and under the lock is the one at its position.
        if (!definitions.equals(define(reader, tables))) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error("a table was altered as the snapshot began");
        }
    }

    /** A snapshot of tables that have just got {@linkplain #withOrigin their origins}. A copy fails if one has changed since. */
    public static MySqlSnapshot forStore(MySqlAddress address, List<TypedTable> tables) {
        return take(address, tables, true);
    }

    /** A snapshot of tables as a store has them, which may have been altered since. */
    public static MySqlSnapshot forComparison(MySqlAddress address, List<TypedTable> tables) {
        return take(address, tables, false);
    }

    private static MySqlSnapshot take(MySqlAddress address, List<TypedTable> tables, boolean isForStore) {
        MySqlSession reader = MySqlSession.open(address);
        try {
            return new MySqlSnapshot(reader, tables, isForStore);
        } catch (RuntimeException e) {
            reader.close();
            throw e;
        }
    }

    /** Gives a wanted table the history that starts with its definition now, or refuses it. */
    public static TypedTable withOrigin(MySqlSession session, TypedTable wanted) {
        Finding.requireNoneBlocks(MySqlTableRequirements.examine(session, TableUse.of(wanted.relation())));
        DefinitionHistory history = DefinitionHistory.from(
                CreateStatement.require(session, wanted.name()).sql(),
                ReplicaState.read(session).mark());
        Set<String> altered = new HashSet<>(wanted.altered());
        // The views of a table that is repaired were checked against its earlier definition.
        if (!wanted.origin().isEmpty() && !MySqlServerRequirements.logsCascades(session)) {
            ColumnLayout now = history.layoutOf(wanted);
            altered.addAll(NewCascades.changedColumns(
                    DefinitionHistory.parse(wanted.origin()).layoutOf(wanted).cascades(), now.cascades(), now));
        }
        return new TypedTable(wanted.number(), wanted.relation(), history.text(), altered, wanted.omitted());
    }

    private static Map<RelationName, CreateStatement> define(MySqlSession session, List<TypedTable> tables) {
        return tables.stream()
                .map(TypedTable::name)
                .distinct()
                .collect(Collectors.toMap(name -> name, name -> CreateStatement.require(session, name)));
    }

    @Override
    public List<TypedTable> tables() {
        return tables;
    }

    @Override
    public BinlogPosition position() {
        return position;
    }

    @Override
    public Instant time() {
        return time;
    }

    /** Fails unless a table is as it was when it got its origin, and gives the stored columns that it lacks. */
    private ChangedColumns confirm(TypedTable noted) {
        DefinitionHistory history = DefinitionHistory.parse(noted.origin());
        if (!history.steps().get(0).sql().equals(definitionOf(noted).sql())) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error(noted.name() + " was altered as the snapshot began");
        }
        ColumnLayout layout = history.layoutOf(noted);
        return new ChangedColumns(layout.altered(), layout.describe());
    }

    private CreateStatement definitionOf(TypedTable table) {
        return requireNonNull(definitions.get(table.name()));
    }

    @Override
    public void copy(TypedTable table, StopSignal stop, Consumer<byte[]> rows, Consumer<ChangedColumns> changed) {
        if (isForStore) {
            changed.accept(confirm(table));
        }
        ColumnLayout layout = DefinitionHistory.parse(table.origin())
                .layoutOf(table)
                .within(definitionOf(table).table());
        Set<String> outgrown = new HashSet<>();
        CellRowAligner aligner = new CellRowAligner(layout, outgrown::add);
        String columns = layout.slots().stream()
                .map(slot -> slot.isRead() ? SelectedCells.expressionOf(slot.column()) : "NULL")
                .collect(joining(", "));
        reader.scan(
                "SELECT " + (columns.isEmpty() ? "NULL" : columns) + " FROM " + TokenCursor.quote(table.name()),
                row -> {
                    stop.throwIfRequested();
                    byte[][] cells = new byte[layout.slots().size()][];
                    for (int i = 0; i < cells.length; i++) {
                        cells[i] = SelectedCells.read(layout.slots().get(i).column(), row, i + 1);
                    }
                    return aligner.align(cells, SelectedCells::valueOf);
                },
                rows);
        changed.accept(new ChangedColumns(outgrown, layout.describe()));
    }

    @Override
    public void close() {
        reader.close();
    }
}
