package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.Projection;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.SchemaCodec;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Where a table's columns lie in its stored rows. A column keeps its slot for as long as its cells keep their bytes, and no
 * slot is used twice. A view therefore reads the same slots on both sides of a new snapshot, and never finds an added
 * column in a row that was stored without it.
 *
 * @param schema the columns as of the last snapshot or redefinition
 * @param slots the slot of each, or {@link Projection#NO_ORIGIN} for one that is not kept and came after the last snapshot
 * @param width the number of slots ever used
 * @param version that of the last snapshot or rewrite of the rows, or 0
 * @param origin what the source noted then
 * @param altered the columns that the source has changed since
 * @param omitted the columns whose values are not kept. Their slots hold missing cells.
 */
public record TableLayout(
        Schema schema,
        List<Integer> slots,
        int width,
        long version,
        String origin,
        Set<String> altered,
        Set<String> omitted) {
    private static final Column UNUSED = new Column("", Type.other("unused"), true);

    public TableLayout {
        slots = List.copyOf(slots);
        altered = Collections.unmodifiableSet(new TreeSet<>(altered));
        omitted = Collections.unmodifiableSet(new TreeSet<>(omitted));
    }

    public static TableLayout beforeSnapshot(Schema schema) {
        List<Integer> slots =
                IntStream.range(0, schema.columns().size()).boxed().toList();
        return new TableLayout(schema, slots, slots.size(), 0, "", Set.of(), Set.of());
    }

    public TableLayout committedAt(long newVersion) {
        return new TableLayout(schema, slots, width, newVersion, origin, altered, omitted);
    }

    public TableLayout from(String newOrigin) {
        return new TableLayout(schema, slots, width, version, newOrigin, altered, omitted);
    }

    public TableLayout altering(Set<String> columns) {
        Set<String> all = new HashSet<>(altered);
        columns.stream().filter(schema.names()::contains).forEach(all::add);
        return new TableLayout(schema, slots, width, version, origin, all, omitted);
    }

    public TableLayout omitting(Set<String> columns) {
        Set<String> all = new HashSet<>(omitted);
        all.addAll(columns);
        return new TableLayout(schema, slots, width, version, origin, altered, all);
    }

    /**
     * The slot of each column of a definition, or {@link Projection#NO_ORIGIN} if no stored column is compatible with
     * it.
     */
    public List<Integer> slotsFor(Schema expected) {
        return expected.columns().stream()
                .map(column -> {
                    int index = schema.names().indexOf(column.name());
                    boolean found = index >= 0
                            && !altered.contains(column.name())
                            && serves(schema, schema.columns().get(index), expected, column);
                    return found ? slots.get(index) : Projection.NO_ORIGIN;
                })
                .toList();
    }

    /** Which of some columns of a definition the stored rows lack. */
    public List<String> lacks(Schema expected, Set<String> columns) {
        List<Integer> found = slotsFor(expected);
        return columns.stream()
                .filter(name ->
                        omitted.contains(name) || found.get(expected.names().indexOf(name)) == Projection.NO_ORIGIN)
                .toList();
    }

    /**
     * Whether a stored column can stand for one that a view expects. A plan depends on the column's type, on NOT NULL,
     * and on the key that it is part of.
     */
    private static boolean serves(Schema actual, Column offered, Schema expected, Column asked) {
        Set<String> key = keyNames(expected);
        return offered.type().equals(asked.type())
                && (asked.nullable() || !offered.nullable())
                && (!key.contains(asked.name()) || key.equals(keyNames(actual)));
    }

    private static Set<String> keyNames(Schema schema) {
        return schema.key().orElse(List.of()).stream().map(schema.names()::get).collect(Collectors.toSet());
    }

    /** The columns of a stored row. */
    public Schema storedSchema() {
        List<Column> columns = new ArrayList<>(Collections.nCopies(width, UNUSED));
        IntStream.range(0, slots.size())
                .filter(index -> slots.get(index) != Projection.NO_ORIGIN)
                .forEach(index -> columns.set(slots.get(index), schema.columns().get(index)));
        return new Schema(
                columns, schema.key().map(key -> key.stream().map(slots::get).toList()));
    }

    /** For each slot, the column that fills it. An altered or omitted one is left out, unless it is needed to find the row. */
    public List<Integer> fillers() {
        List<Integer> fillers = new ArrayList<>(Collections.nCopies(width, Projection.NO_ORIGIN));
        Set<String> key = keyNames(schema);
        for (int index = 0; index < slots.size(); index++) {
            String name = schema.columns().get(index).name();
            boolean isKept = !(altered.contains(name) || omitted.contains(name)) || key.contains(name);
            if (isKept && slots.get(index) != Projection.NO_ORIGIN) {
                fillers.set(slots.get(index), index);
            }
        }
        return fillers;
    }

    /** The slots that hold values, in order. */
    List<Integer> storedSlots() {
        List<Integer> fillers = fillers();
        return IntStream.range(0, width)
                .filter(slot -> fillers.get(slot) != Projection.NO_ORIGIN)
                .boxed()
                .toList();
    }

    /** Turns a row in the table's columns into a stored one, which has exactly one cell for each slot. */
    public UnaryOperator<byte[]> toSlots() {
        Projection projection = new Projection(fillers());
        if (!projection.keepsOrder() || width == slots.size()) {
            return projection::apply;
        }
        // Such a projection would leave the cells of the last columns, which have no slots, in the row.
        RowReader cells = new RowReader();
        return row -> {
            cells.wrap(row).seek(width - 1);
            return Arrays.copyOf(row, cells.cellEnd());
        };
    }

    void write(ByteSink out) {
        SchemaCodec.write(schema, out);
        out.putList(slots, slot -> out.putSigned(slot)).putUnsigned(width).putUnsigned(version);
        out.putString(origin).putList(altered, out::putString).putList(omitted, out::putString);
    }

    static TableLayout read(ByteSource in, int format) {
        return new TableLayout(
                SchemaCodec.readSchema(in),
                in.getList(() -> format < 4 ? in.getCount() : (int) in.getSigned()),
                in.getCount(),
                in.getUnsigned(),
                in.getString(),
                Set.copyOf(in.getList(in::getString)),
                readOmitted(in, format));
    }

    static Set<String> readOmitted(ByteSource in, int format) {
        return format == 1 ? Set.of() : Set.copyOf(in.getList(in::getString));
    }
}
