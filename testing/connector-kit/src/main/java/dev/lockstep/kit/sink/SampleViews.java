package dev.lockstep.kit.sink;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.Transaction;
import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.spi.sink.Sink;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** An engine in memory with two views, one with a key and one whose rows repeat. It makes the revisions that a sink is given. */
final class SampleViews implements AutoCloseable {
    static final String ITEMS = "items";
    static final String LABELS = "labels";
    static final List<String> NAMES = List.of(ITEMS, LABELS);

    private static final String TABLE = "things";
    private static final String FLOW = """
            CREATE TABLE things (id int PRIMARY KEY, label text NOT NULL);
            CREATE MATERIALIZED VIEW items AS %s;
            CREATE MATERIALIZED VIEW labels AS SELECT label FROM things""";
    private static final Duration WAIT = Duration.ofMinutes(1);

    /**
     * One view at one revision.
     *
     * @param columns the values of each column as text, sorted
     */
    record Contents(Position position, Map<String, List<String>> columns) {}

    /** All views at one version. */
    record State(Map<String, Contents> views) {
        Contents of(String view) {
            return requireNonNull(views.get(view));
        }
    }

    private final FlowEngine engine =
            FlowEngine.inMemory().notices(notice -> {}).open();
    private int transactions;

    /** Starts with three rows, two of which have the same label. */
    State start() {
        engine.activate(FLOW.formatted("SELECT id, label FROM things"));
        commit(rows -> rows.insert(TABLE, 1, "twin").insert(TABLE, 2, "twin").insert(TABLE, 3, "o'é \"; --"));
        return state();
    }

    /** Adds three revisions: one with every kind of change, one with further copies of a row, and one with no change. */
    State change() {
        int id = 10 * transactions;
        commit(rows -> {
            rows.update(TABLE, 3, "renamed at " + id).insert(TABLE, id, "new");
            rows.delete(TABLE, transactions == 1 ? 1 : id - 30);
        });
        commit(rows -> rows.insert(TABLE, id + 1, "twin").insert(TABLE, id + 2, "twin"));
        commit(rows -> rows.update(TABLE, id, "new"));
        return state();
    }

    /** Gives the view with the key a new identity, fewer rows and one more column. */
    State rebuild() {
        engine.replace(FLOW.formatted("SELECT id, label, id * 2 AS twice FROM things WHERE id <> 2"));
        return state();
    }

    State empty() {
        commit(rows -> rows.truncate(TABLE));
        return state();
    }

    private void commit(Consumer<Transaction> changes) {
        try (Transaction transaction = engine.manualSource().begin()) {
            changes.accept(transaction);
            transaction.commit("t" + ++transactions);
        }
    }

    private State state() {
        Map<String, Contents> views = new LinkedHashMap<>();
        for (String view : NAMES) {
            withNewest(view, revision -> {
                Map<String, List<String>> columns = new LinkedHashMap<>();
                for (String column : revision.columns().names()) {
                    List<String> values = new ArrayList<>();
                    revision.rows().forEach(row -> values.add(String.valueOf(row.get(column))));
                    columns.put(column, values.stream().sorted().toList());
                }
                views.put(view, new Contents(revision.manifest().position(), columns));
            });
        }
        return new State(views);
    }

    /** Gives a sink a view's newest revision whole. */
    void replace(Sink sink, String view) {
        withNewest(view, sink::replace);
    }

    private void withNewest(String view, Consumer<RelationalRevision> use) {
        try (ViewReader reader = engine.reader(view);
                RelationalRevision revision = reader.newest(WAIT).orElseThrow()) {
            use.accept(revision);
        }
    }

    /** Gives a sink the deltas between two states a version at a time, as the engine does. */
    void append(Sink sink, State from, State to) {
        Map<String, Position> positions = new LinkedHashMap<>();
        from.views().forEach((view, contents) -> positions.put(view, contents.position()));
        Position last = to.of(ITEMS).position();
        while (!last.equals(positions.get(ITEMS))) {
            positions.replaceAll((view, position) -> {
                try (ViewReader reader = engine.reader(view)) {
                    Next.Delta delta = (Next.Delta) reader.next(position, WAIT);
                    sink.append(delta);
                    return delta.manifest().position();
                }
            });
        }
    }

    @Override
    public void close() {
        engine.close();
    }
}
