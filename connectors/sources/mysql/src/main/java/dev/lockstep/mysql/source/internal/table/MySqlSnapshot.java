package dev.lockstep.mysql.source.internal.table;

import static java.util.stream.Collectors.joining;

import dev.lockstep.database.internal.DatabaseSnapshot;
import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.mysql.ddl.internal.MySqlColumn;
import dev.lockstep.mysql.ddl.internal.MySqlTable;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import dev.lockstep.mysql.source.internal.ddl.MySqlOrigin;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.ExecutedGtids;
import dev.lockstep.mysql.source.internal.server.MySqlAddress;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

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
        // These GTIDs may lack the last few. That will do to place what a store has read before a failover, but not to
        // store.
        Optional<ExecutedGtids> earlier = isForStore
                ? Optional.empty()
                : ExecutedGtids.loggedBy(reader).map(ExecutedGtids.outsideLogOf(reader)::union);
        position = SnapshotStart.begin(reader, definitions.keySet()).with(earlier);
        time = Instant.EPOCH.plus(
                Long.parseLong(reader.text("SELECT CAST(unix_timestamp(now(6)) * 1000000 AS SIGNED)")),
                ChronoUnit.MICROS);
        tables.forEach(table -> reader.execute("SELECT 1 FROM " + TokenCursor.quote(table.name()) + " LIMIT 0"));
        // Definitions have no snapshot. One that is the same before it and under the lock is the one at its position.
        if (!definitions.equals(define(reader, tables))) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error("a table was altered as the snapshot began");
        }
    }

    /** A snapshot of tables that have just got {@linkplain PresentTable#define their definitions}. A copy fails if one has changed since. */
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
            // The tables were there a moment ago, and the next attempt finds what has become of them.
            if (isForStore && e instanceof LockstepException gone && gone.code() == ErrorCode.SCHEMA_CHANGED) {
                throw ErrorCode.SOURCE_UNAVAILABLE.error("a table was renamed or dropped as the snapshot began", e);
            }
            throw e;
        }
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

    @Override
    public void copy(TypedTable table, StopSignal stop, Consumer<byte[]> rows) {
        CreateStatement statement = definitions.get(table.name());
        if (statement == null) {
            throw ErrorCode.SCHEMA_CHANGED.error("the table was renamed as the snapshot began");
        }
        MySqlTable definition = statement.table();
        MySqlOrigin origin = MySqlOrigin.of(table);
        if (isForStore
                && !(origin.definition().equals(definition)
                        && origin.partitioning().equals(statement.partitioning()))) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error(table.name() + " was altered as the snapshot began");
        } else if (!origin.definition().key().equals(definition.key())) {
            throw ErrorCode.SCHEMA_CHANGED
                    .error("the table's primary key has changed")
                    .with(Fact.TABLE, table.name());
        }
        List<MySqlColumn> columns = definition.columns();
        CellRowAligner aligner = new CellRowAligner(table, definition);
        String selected = IntStream.range(0, columns.size())
                .mapToObj(i -> aligner.reads(i) ? SelectedCells.expressionOf(columns.get(i)) : "NULL")
                .collect(joining(", "));
        reader.scan(
                "SELECT " + selected + " FROM " + TokenCursor.quote(table.name()),
                row -> {
                    stop.throwIfRequested();
                    byte[][] cells = new byte[columns.size()][];
                    for (int i = 0; i < cells.length; i++) {
                        cells[i] = SelectedCells.read(columns.get(i), row, i + 1);
                    }
                    return aligner.align(cells, SelectedCells::valueOf);
                },
                rows);
    }

    @Override
    public void close() {
        reader.close();
    }
}
