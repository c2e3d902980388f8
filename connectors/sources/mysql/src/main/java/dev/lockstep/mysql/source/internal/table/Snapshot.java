package dev.lockstep.mysql.source.internal.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.debezium.engine.internal.StopSignal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Finding;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.TableUse;
import dev.lockstep.mysql.ddl.internal.Words;
import dev.lockstep.mysql.source.internal.server.Address;
import dev.lockstep.mysql.source.internal.server.Position;
import dev.lockstep.mysql.source.internal.server.Replication;
import dev.lockstep.mysql.source.internal.server.ServerRequirements;
import dev.lockstep.mysql.source.internal.server.Session;
import dev.lockstep.spi.internal.source.SourceTable;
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
public final class Snapshot implements AutoCloseable {
    private final Session reader;
    private final Map<RelationName, Definition> definitions;
    private final Position position;
    private final Instant time;

    private Snapshot(Session reader, List<SourceTable> tables) {
        this.reader = reader;
        definitions = define(reader, tables);
        position = SnapshotStart.begin(reader, definitions.keySet());
        time = Instant.EPOCH.plus(
                Long.parseLong(reader.text("SELECT CAST(unix_timestamp(now(6)) * 1000000 AS SIGNED)")),
                ChronoUnit.MICROS);
        tables.forEach(table -> reader.execute("SELECT 1 FROM " + Words.quote(table.name()) + " LIMIT 0"));
        // Definitions have no snapshot. One that is the same before it and under the lock is the one at its position.
        if (!definitions.equals(define(reader, tables))) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error("a table was altered as the snapshot began");
        }
    }

    public static Snapshot take(Address address, List<SourceTable> tables) {
        Session reader = Session.open(address);
        try {
            return new Snapshot(reader, tables);
        } catch (RuntimeException e) {
            reader.close();
            throw e;
        }
    }

    /** Gives a wanted table the history that starts with its definition now, or refuses it. */
    public static SourceTable note(Session session, SourceTable wanted) {
        Finding.requireNoneBlocks(TableRequirements.examine(session, TableUse.of(wanted.relation())));
        History history = History.from(
                Definition.require(session, wanted.name()).sql(),
                Replication.read(session).mark());
        Set<String> altered = new HashSet<>(wanted.altered());
        // The views of a table that is repaired were checked against its earlier definition.
        if (!wanted.origin().isEmpty() && !ServerRequirements.logsCascades(session)) {
            Shape now = history.shapeOf(wanted);
            altered.addAll(NewCascades.changedColumns(
                    History.parse(wanted.origin()).shapeOf(wanted).cascades(), now.cascades(), now));
        }
        return new SourceTable(wanted.number(), wanted.relation(), history.text(), altered, wanted.omitted());
    }

    private static Map<RelationName, Definition> define(Session session, List<SourceTable> tables) {
        return tables.stream()
                .map(SourceTable::name)
                .distinct()
                .collect(Collectors.toMap(name -> name, name -> Definition.require(session, name)));
    }

    public Position position() {
        return position;
    }

    public Instant time() {
        return time;
    }

    /** Fails unless a {@linkplain #note noted} table is as it was then. */
    public ChangedColumns confirm(SourceTable noted) {
        History history = History.parse(noted.origin());
        if (!history.steps().get(0).sql().equals(definitionOf(noted).sql())) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error(noted.name() + " was altered as the snapshot began");
        }
        Shape shape = history.shapeOf(noted);
        return new ChangedColumns(shape.altered(), shape.describe());
    }

    private Definition definitionOf(SourceTable table) {
        return requireNonNull(definitions.get(table.name()));
    }

    /** Hands over a table's rows, in the columns that the store keeps, and gives those whose stored type some value does not fit. */
    public ChangedColumns copy(SourceTable table, StopSignal stop, Consumer<byte[]> rows) {
        Shape shape = History.parse(table.origin())
                .shapeOf(table)
                .within(definitionOf(table).table());
        Set<String> outgrown = new HashSet<>();
        RowAligner aligner = new RowAligner(shape, outgrown::add);
        String columns = shape.slots().stream()
                .map(slot -> slot.isRead() ? SelectedCells.expressionOf(slot.column()) : "NULL")
                .collect(joining(", "));
        reader.scan(
                "SELECT " + (columns.isEmpty() ? "NULL" : columns) + " FROM " + Words.quote(table.name()),
                row -> {
                    stop.throwIfRequested();
                    byte[][] cells = new byte[shape.slots().size()][];
                    for (int i = 0; i < cells.length; i++) {
                        cells[i] = SelectedCells.read(shape.slots().get(i).column(), row, i + 1);
                    }
                    return aligner.align(cells, SelectedCells::valueOf);
                },
                rows);
        return new ChangedColumns(outgrown, shape.describe());
    }

    @Override
    public void close() {
        reader.close();
    }
}
