package dev.lockstep.debezium.json.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.internal.error.ErrorCode;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.source.Ingest;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;

/** Keeps tables as lists of rows in PostgreSQL's text forms, and remembers each version. */
final class MemoryIngest implements Ingest {
    static final String MISSING = "<missing>";
    static final String UNCHANGED = "<unchanged>";

    /** A snapshot has the transaction "snapshot". Each change is a sign and the row's cells. */
    record Version(String transaction, Instant time, List<String> changes) {}

    private final List<Relation> tables;
    private final List<Version> versions = new ArrayList<>();
    private final List<String> openChanges = new ArrayList<>();
    private List<List<List<String>>> committedRows;
    private List<List<List<String>>> openRows;
    private List<String> lastDeleted;
    private String position;
    private volatile List<Version> flushed = List.of();

    MemoryIngest(Relation... tables) {
        this.tables = List.of(tables);
        committedRows = Collections.nCopies(tables.length, List.of());
        discard();
    }

    /** A table whose key is its first {@code keyColumns} columns. With none it has no key. */
    static Relation table(RelationName name, int keyColumns, Column... columns) {
        List<Integer> key = IntStream.range(0, keyColumns).boxed().toList();
        return new Relation(name, new Schema(List.of(columns), keyColumns == 0 ? Optional.empty() : Optional.of(key)));
    }

    static Column column(String name, Type type) {
        return new Column(name, type, true);
    }

    /** The flushed versions. Any thread may ask. */
    List<Version> versions() {
        return flushed;
    }

    List<String> transactions() {
        return flushed.stream().map(Version::transaction).toList();
    }

    List<List<String>> changes() {
        return flushed.stream().map(Version::changes).toList();
    }

    List<List<String>> rows(int table) {
        return committedRows.get(table);
    }

    boolean hasOpenChanges() {
        return !openChanges.isEmpty();
    }

    @Override
    public UUID storeId() {
        return new UUID(0, 1);
    }

    @Override
    public List<Relation> tables() {
        return tables;
    }

    @Override
    public Optional<String> position() {
        return Optional.ofNullable(position);
    }

    @Override
    public void insert(int table, byte[] row) {
        List<String> cells = cells(table, row);
        add(table, cells, lastDeleted);
        openChanges.add("+" + String.join(" ", cells));
    }

    @Override
    public void update(int table, byte[] before, byte[] after) {
        List<String> cells = cells(table, after);
        add(table, cells, remove(table, before == null ? cells : cells(table, before)));
        openChanges.add("~" + String.join(" ", cells));
    }

    @Override
    public void delete(int table, byte[] before) {
        lastDeleted = remove(table, cells(table, before));
        openChanges.add("-" + String.join(" ", lastDeleted));
    }

    @Override
    public void truncate(int table) {
        openRows.get(table).clear();
        openChanges.add("truncate");
    }

    private void add(int table, List<String> row, List<String> old) {
        openRows.get(table)
                .add(IntStream.range(0, row.size())
                        .mapToObj(i -> UNCHANGED.equals(row.get(i)) ? old.get(i) : row.get(i))
                        .toList());
    }

    private List<String> remove(int table, List<String> identity) {
        List<Integer> columns = tables.get(table).schema().orderColumns();
        List<String> old = openRows.get(table).stream()
                .filter(row -> columns.stream().allMatch(i -> Objects.equals(row.get(i), identity.get(i))))
                .findFirst()
                .orElseThrow(() -> ErrorCode.ROW_NOT_FOUND.error("no row " + identity));
        openRows.get(table).remove(old);
        return old;
    }

    private List<String> cells(int table, byte[] row) {
        List<String> cells = new ArrayList<>();
        RowReader reader = new RowReader().wrap(row);
        for (Type type : tables.get(table).schema().types()) {
            cells.add(
                    switch (reader.next()) {
                        case NULL -> null;
                        case MISSING -> MISSING;
                        case UNCHANGED -> UNCHANGED;
                        case UNDECODABLE -> "<undecodable>";
                        case LONG, DOUBLE, BYTES, DECIMAL, WIDE_DECIMAL -> TextForm.format(type.kind(), reader.value());
                    });
        }
        assertThat(reader.hasNext()).as("cells beyond the columns").isFalse();
        return cells;
    }

    @Override
    public void discard() {
        openRows =
                committedRows.stream().<List<List<String>>>map(ArrayList::new).toList();
        openChanges.clear();
    }

    @Override
    public void commitSnapshot(Instant time, String newPosition) {
        assertThat(position).as("a position before the snapshot").isNull();
        versions.add(new Version("snapshot", time, List.copyOf(openChanges)));
        advance(newPosition);
    }

    @Override
    public void commit(String transaction, Instant time, String newPosition) {
        assertThat(position).as("the snapshot's position").isNotNull();
        if (hasOpenChanges()) {
            versions.add(new Version(transaction, time, List.copyOf(openChanges)));
        }
        advance(newPosition);
    }

    private void advance(String newPosition) {
        position = newPosition;
        committedRows = openRows;
        discard();
    }

    @Override
    public void flush() {
        flushed = List.copyOf(versions);
    }
}
