package dev.lockstep.postgres.sink.internal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.format.internal.delivery.ChangeBuffer;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.postgres.client.internal.PostgresClient;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Alters a table to have a view's new columns, so that the user's grants, indexes and views stay with it. Columns are matched
 * by name. A new column may be a renamed one if it has the same neighbour before it. Since a wrong guess would put other data
 * under the old one's grants and views, those pass on only where the values show that it is the same column.
 */
final class ColumnChanges {
    private static final int SAMPLE_ROWS = 1000;
    private static final int SAMPLE_BYTES = 4 << 20;

    private final SinkSession session;
    private final String table;
    private final TableShape shape;
    /** Both give the types by quoted name, in order. */
    private final Map<String, String> present;

    private final Map<String, String> wanted = new LinkedHashMap<>();

    /** The indexes of the view's columns that the table does not have with the wanted type. */
    private final int[] retyped;

    /** A column that holds the new values keeps its type if the user has built on it, since it then needs no ALTER. */
    ColumnChanges(SinkSession session, String table, Schema schema) {
        this.session = session;
        this.table = table;
        this.present = typesOf(session, table);
        Map<String, String> builtOn = new HashMap<>(present);
        builtOn.keySet().retainAll(ColumnDependents.columnsWithAny(session, table));
        this.shape = new TableShape(schema).storedAs(builtOn);
        IntStream.range(0, schema.columns().size()).forEach(index -> wanted.put(shape.name(index), shape.type(index)));
        this.retyped = IntStream.range(0, schema.columns().size())
                .filter(index -> !shape.type(index).equals(present.get(shape.name(index))))
                .toArray();
    }

    /** The types that a table has, by quoted name and in order. There are none if there is no such table. */
    static Map<String, String> typesOf(SinkSession session, String table) {
        Map<String, String> types = new LinkedHashMap<>();
        session.query(
                        "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute"
                                + " WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
                        row -> Map.entry(PostgresClient.quote(row.getString(1)), row.getString(2)),
                        table)
                .forEach(column -> types.put(column.getKey(), column.getValue()));
        return types;
    }

    /** That of the table once it is altered. */
    TableShape shape() {
        return shape;
    }

    boolean isEmpty() {
        return present.equals(wanted);
    }

    /** Whether every column stays, with a type that takes the values that it has. */
    boolean onlyWidens() {
        return present.keySet().equals(wanted.keySet())
                && wanted.entrySet().stream()
                        .allMatch(column ->
                                TypeWidths.widens(column.getValue(), requireNonNull(present.get(column.getKey()))));
    }

    /** A row of the new columns as {@link #widen} leaves it, with the zeros or spaces that a retyped column adds. */
    byte[] widened(byte[] row) {
        List<@Nullable Object> values = RowReader.valuesOf(row);
        for (int index : retyped) {
            Object value = values.get(index);
            if (value != null) {
                values.set(index, shape.schema().columns().get(index).type().assign(value));
            }
        }
        return RowWriter.rowOf(values);
    }

    /** Keeps the rows, and gives what it did. It is for changes that {@linkplain #onlyWidens only widen}. */
    List<String> widen() {
        Map<String, String> retypings = new LinkedHashMap<>();
        wanted.forEach((name, type) -> {
            if (!type.equals(present.get(name))) {
                retypings.put(name, "ALTER " + name + " TYPE " + type);
            }
        });
        if (!retypings.isEmpty()) {
            lock();
            retype(retypings);
        }
        return List.copyOf(retypings.values());
    }

    /** It is taken first, so that no reader of the old rows comes between the steps. */
    private void lock() {
        session.execute("LOCK TABLE " + table);
    }

    /** Takes the action of ALTER TABLE for each column, by its quoted name. */
    private void retype(Map<String, String> actions) {
        ColumnDependents.around(
                session, table, List.copyOf(actions.keySet()), () -> alter(String.join(", ", actions.values())));
    }

    /** Leaves the table empty, and gives what it did. */
    List<String> apply(ViewTable rows, ChangeBuffer newRows) {
        Map<String, String> renames = renames(newRows);
        lock();
        List<String> done = new ArrayList<>();
        renames.forEach((from, to) -> {
            done.add(alter("RENAME " + from + " TO " + to));
            present.put(to, requireNonNull(present.remove(from)));
        });
        present.keySet().stream()
                .filter(name -> !wanted.containsKey(name))
                .forEach(name -> done.add(alter("DROP " + name)));
        Map<String, String> retypings = new LinkedHashMap<>();
        wanted.forEach((name, type) -> {
            String old = present.get(name);
            if (old == null) {
                done.add(alter("ADD " + name + " " + type));
            } else if (!old.equals(type)) {
                retypings.put(name, "ALTER " + name + " TYPE " + type + (needsNoCast(old, type) ? "" : " USING NULL"));
            }
        });
        // The rows are deleted as late as possible, since a table cannot be altered while a deferred foreign key has
        // deletions to check.
        rows.clear();
        if (!retypings.isEmpty()) {
            rows.dropIndex();
            retype(retypings);
            done.addAll(retypings.values());
        }
        return done;
    }

    private String alter(String actions) {
        session.execute("ALTER TABLE " + table + " " + actions);
        return actions;
    }

    /** Without USING, a wider column needs no new file, which a reader with an older snapshot would find empty. */
    private static boolean needsNoCast(String from, String to) {
        String modifier = "\\(.*\\)";
        return to.equals("text") || from.replaceAll(modifier, "").equals(to.replaceAll(modifier, ""));
    }

    private Map<String, String> renames(ChangeBuffer newRows) {
        Map<String, String> gone = placesOfOwn(present, wanted);
        Map<String, String> renames = new LinkedHashMap<>();
        placesOfOwn(wanted, present)
                .forEach((name, place) -> gone.keySet().stream()
                        .filter(old -> place.equals(gone.get(old)) && !renames.containsKey(old))
                        .filter(old -> isRenamed(old, name, newRows))
                        .findFirst()
                        .ifPresent(old -> renames.put(old, name)));
        return renames;
    }

    /** For each column that the other side lacks, the nearest before it that both sides have. */
    private static Map<String, String> placesOfOwn(Map<String, String> columns, Map<String, String> others) {
        Map<String, String> places = new LinkedHashMap<>();
        String place = "";
        for (String name : columns.keySet()) {
            if (others.containsKey(name)) {
                place = name;
            } else {
                places.put(name, place);
            }
        }
        return places;
    }

    private boolean isRenamed(String old, String name, ChangeBuffer newRows) {
        return (requireNonNull(present.get(old)).equals(wanted.get(name)) && !hasReaders(old))
                || hasSameValues(old, name, sample(name, newRows));
    }

    /** Whether a grant, a view, a policy or the like names the column. An index does not count. */
    private boolean hasReaders(String column) {
        return session.isTrue("""
                EXISTS (SELECT FROM pg_attribute WHERE attrelid = to_regclass(?) AND '"' || replace(attname, '"', '""') || '"' = ?
                        AND (attacl IS NOT NULL OR EXISTS (SELECT FROM pg_depend WHERE refclassid = 'pg_class'::regclass
                             AND refobjid = attrelid AND refobjsubid = attnum AND deptype = 'n')))""", table, column);
    }

    /**
     * Compares the rows that agree in the columns that stay. None may differ, and one value that many rows have, such as a
     * zero, proves nothing. These are set operations, since the planner could make a nested loop of a join.
     */
    private boolean hasSameValues(String old, String name, List<byte[]> sample) {
        UnaryOperator<String> given = column -> column + "::" + wanted.get(column);
        String sql = """
                (WITH before (others, value) AS NOT MATERIALIZED (SELECT %s, %s::text FROM %s),
                      after (others, value) AS (SELECT %s, %s::text FROM unnest(%s) AS given (%s))
                 SELECT (SELECT count(DISTINCT value) FROM (TABLE after INTERSECT TABLE before) AS same) >= ?
                    AND NOT EXISTS (SELECT others FROM (TABLE after EXCEPT TABLE before) AS differing
                                    INTERSECT SELECT others FROM before))""".formatted(
                        stayingColumns(UnaryOperator.identity()),
                        old,
                        table,
                        stayingColumns(given),
                        given.apply(name),
                        shape.list(index -> "?::text[]"),
                        shape.list(shape::name));
        List<Object> parameters = new ArrayList<>(new RowText(shape.schema()).byColumn(sample));
        parameters.add(sample.size() == 1 ? 1 : 2);
        return session.isTrue(sql, parameters.toArray());
    }

    /** A digest of the values of the columns that both sides have. */
    private String stayingColumns(UnaryOperator<String> value) {
        return present.keySet().stream()
                .filter(wanted::containsKey)
                .map(column -> value.apply(column) + "::text")
                .collect(joining(", ", "hashtextextended(ROW(", ")::text, 0)"));
    }

    /** The first rows that have a value in a column. */
    private List<byte[]> sample(String name, ChangeBuffer newRows) {
        int column = List.copyOf(wanted.keySet()).indexOf(name);
        List<byte[]> sample = new ArrayList<>();
        long bytes = 0;
        Changes rows = newRows.read();
        for (Change change = rows.next();
                change != null && sample.size() < SAMPLE_ROWS && bytes < SAMPLE_BYTES;
                change = rows.next()) {
            byte[] row = requireNonNull(change.after());
            if (RowReader.valuesOf(row).get(column) != null) {
                sample.add(row);
                bytes += row.length;
            }
        }
        return sample;
    }
}
