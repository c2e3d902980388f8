package dev.lockstep.jdbc.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.delivery.ChangeBuffer;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Alters a table to have a view's new columns, so that the user's grants, indexes and views stay with it. Columns are matched
 * by name. A new column keeps the grants and readers of one that is gone only if it is that one renamed: it has the same
 * neighbour before it, and values in common with it.
 */
final class ColumnChanges {
    private static final int SAMPLE_ROWS = 1000;
    private static final int SAMPLE_CHARACTERS = 4 << 20;

    private final Session session;
    private final String table;
    private final TableShape shape;
    /** Both give the types by quoted name, in order. */
    private final Map<String, String> present = new LinkedHashMap<>();

    private final Map<String, String> wanted = new LinkedHashMap<>();

    ColumnChanges(Session session, String table, TableShape shape) {
        this.session = session;
        this.table = table;
        this.shape = shape;
        session.query(
                        "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute"
                                + " WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
                        row -> Map.entry(Identifiers.quote(row.getString(1)), row.getString(2)),
                        table)
                .forEach(column -> present.put(column.getKey(), column.getValue()));
        IntStream.range(0, shape.schema().columns().size())
                .forEach(index -> wanted.put(shape.name(index), shape.type(index)));
    }

    boolean isEmpty() {
        return present.equals(wanted);
    }

    /** Leaves the table empty, and gives what it did. */
    List<String> apply(ViewTable rows, ChangeBuffer newRows) {
        Map<String, String> renames = renames(newRows);
        // Taken first, so that no reader of the old rows comes between the steps.
        session.execute("LOCK TABLE " + table);
        rows.dropIndex();
        rows.clear();
        List<String> done = new ArrayList<>();
        renames.forEach((from, to) -> {
            done.add(alter("RENAME " + from + " TO " + to));
            present.put(to, requireNonNull(present.remove(from)));
        });
        List<String> actions = new ArrayList<>();
        List<String> retyped = new ArrayList<>();
        present.keySet().stream()
                .filter(name -> !wanted.containsKey(name))
                .forEach(name -> actions.add("DROP " + name));
        wanted.forEach((name, type) -> {
            String old = present.get(name);
            if (old == null) {
                actions.add("ADD " + name + " " + type);
            } else if (!old.equals(type)) {
                retyped.add(name);
                actions.add("ALTER " + name + " TYPE " + type + (needsNoCast(old, type) ? "" : " USING NULL"));
            }
        });
        if (!actions.isEmpty()) {
            DependentViews.around(session, table, retyped, () -> done.add(alter(String.join(", ", actions))));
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
                        .filter(old -> sharesValues(old, name, newRows))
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

    /** Where one of them has no values, their types decide. */
    private boolean sharesValues(String old, String name, ChangeBuffer newRows) {
        String[] sample = sample(List.copyOf(wanted.keySet()).indexOf(name), newRows);
        String values = "EXISTS (SELECT FROM " + table + " WHERE " + old;
        if (sample.length == 0 || !session.holds(values + " IS NOT NULL)")) {
            return requireNonNull(present.get(old)).equals(wanted.get(name));
        }
        return session.holds(
                values + "::text IN (SELECT value::" + wanted.get(name) + "::text FROM unnest(?::text[]) AS value))",
                (Object) sample);
    }

    private String[] sample(int column, ChangeBuffer newRows) {
        RowText text = new RowText(shape.schema());
        List<String> values = new ArrayList<>();
        long characters = 0;
        Changes rows = newRows.read();
        for (Change row = rows.next();
                row != null && values.size() < SAMPLE_ROWS && characters < SAMPLE_CHARACTERS;
                row = rows.next()) {
            String value = text.values(requireNonNull(row.after()))[column];
            if (value != null) {
                values.add(value);
                characters += value.length();
            }
        }
        return values.toArray(String[]::new);
    }
}
