package dev.lockstep.debezium.json.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/** One table of a {@link MemoryStore}, with its rows in PostgreSQL's text forms. */
public final class MemoryTable {
    static final String MISSING = "<missing>";
    static final String UNCHANGED = "<unchanged>";
    public static final String ALTERED = "<altered>";

    private final Schema schema;
    private TypedTable source;
    private List<List<String>> committedRows = List.of();
    private List<List<String>> openRows = new ArrayList<>();
    private List<String> lastDeleted;

    MemoryTable(TypedTable source) {
        this.source = source;
        this.schema = source.relation().schema();
    }

    TypedTable source() {
        return source;
    }

    List<List<String>> rows() {
        return committedRows.stream().map(this::blanked).toList();
    }

    List<String> insert(byte[] row) {
        List<String> cells = cells(row);
        add(cells, lastDeleted);
        return cells;
    }

    List<String> update(byte[] before, byte[] after) {
        List<String> cells = cells(after);
        add(cells, remove(before == null ? cells : cells(before)));
        return cells;
    }

    List<String> delete(byte[] before) {
        lastDeleted = remove(cells(before));
        return lastDeleted;
    }

    void truncate() {
        openRows.clear();
    }

    void alter(Set<String> columns) {
        Set<String> altered = new HashSet<>(source.altered());
        altered.addAll(columns);
        source = new TypedTable(source.number(), source.relation(), source.origin(), altered, source.omitted());
    }

    void commit() {
        committedRows = List.copyOf(openRows);
    }

    void discard() {
        openRows = new ArrayList<>(committedRows);
    }

    private void add(List<String> row, List<String> old) {
        openRows.add(IntStream.range(0, row.size())
                .mapToObj(i -> UNCHANGED.equals(row.get(i)) ? old.get(i) : row.get(i))
                .toList());
    }

    private List<String> remove(List<String> identity) {
        List<String> old = openRows.stream()
                .filter(row -> schema.orderColumns().stream()
                        .allMatch(i -> isIgnored(i) || Objects.equals(row.get(i), identity.get(i))))
                .findFirst()
                .orElseThrow(() -> ErrorCode.ROW_NOT_FOUND.error("no row " + identity));
        openRows.remove(old);
        return old;
    }

    private boolean isIgnored(int column) {
        return source.altered().contains(schema.names().get(column))
                && !schema.key().orElse(List.of()).contains(column);
    }

    private List<String> blanked(List<String> row) {
        return IntStream.range(0, row.size())
                .mapToObj(i -> isIgnored(i) ? ALTERED : row.get(i))
                .toList();
    }

    private List<String> cells(byte[] row) {
        List<String> cells = new ArrayList<>();
        RowReader reader = new RowReader().wrap(row);
        for (Column column : schema.columns()) {
            cells.add(
                    switch (reader.next()) {
                        case NULL -> null;
                        case MISSING -> MISSING;
                        case UNCHANGED -> UNCHANGED;
                        case NULL_OR_UNCHANGED -> "<null or unchanged>";
                        case UNDECODABLE -> "<undecodable>";
                        case LONG, DOUBLE, BYTES, DECIMAL, WIDE_DECIMAL ->
                            TextForm.format(column.type(), reader.value());
                    });
        }
        assertThat(reader.hasNext()).as("cells beyond the columns").isFalse();
        return blanked(cells);
    }
}
