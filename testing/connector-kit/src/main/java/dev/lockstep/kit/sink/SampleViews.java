package dev.lockstep.kit.sink;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.revisions.StoreReader;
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

    private static final long BEYOND_INTEGER = 5_000_000_000L;
    private static final String FLOW = """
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
    private final SampleSource source = new SampleSource();
    private int changes;

    /** Starts with three rows, two of which have the same label. */
    State start() {
        engine.attach(context -> source);
        engine.activate(FLOW.formatted("SELECT id, label FROM things"));
        source.start();
        NAMES.forEach(view -> withNewest(view, revision -> {}));
        commit(rows -> rows.putAll(Map.of(1L, "twin", 2L, "twin", 3L, "o'é \"; --")));
        return state();
    }

    /** Adds three revisions: one with every kind of change, one with further copies of a row, and one with no change. */
    State change() {
        long id = 10L * ++changes;
        commit(rows -> {
            rows.putAll(Map.of(3L, "renamed at " + id, id, "new"));
            rows.remove(id == 10 ? 1 : id - 10);
        });
        commit(rows -> rows.putAll(Map.of(id + 1, "twin", id + 2, "twin")));
        commit(rows -> {});
        return state();
    }

    /** Adds a revision of both views that makes a column nullable, and changes no row. */
    State relax() {
        return migrate(source::dropNotNull);
    }

    /** Adds a revision that gives the view with the key a wider type, another key, and a row that needs that type. */
    State widen() {
        return migrate(() -> source.rewrite(2, BEYOND_INTEGER));
    }

    private State migrate(Runnable migration) {
        State before = state();
        migration.run();
        for (String view : NAMES) {
            try (ViewReader reader = engine.reader(view)) {
                Next next = reader.next(before.of(view).position(), WAIT);
                if (!(next instanceof Next.Delta)) {
                    throw new IllegalStateException("the migration has left " + view + " with " + next);
                }
            }
        }
        return state();
    }

    /** Gives the view with the key a new identity, fewer rows and one more column. */
    State rebuild() {
        engine.replace(FLOW.formatted("SELECT id, label, id * 2 AS twice FROM things WHERE id <> 2"));
        return state();
    }

    State empty() {
        commit(Map::clear);
        return state();
    }

    private void commit(Consumer<Map<Long, String>> change) {
        String transaction = source.commit(change);
        try {
            for (String view : NAMES) {
                if (!engine.awaitVisible(view, FlowEngine.DEFAULT_SOURCE, transaction, WAIT)) {
                    throw new IllegalStateException(view + " does not show the transaction " + transaction);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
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
        StoreReader store = StoreReader.open(engine.unwrap(LiveEngine.class).folder());
        Position last = to.of(ITEMS).position();
        while (!last.equals(positions.get(ITEMS))) {
            positions.replaceAll((view, position) -> {
                try (ViewReader reader = engine.reader(view)) {
                    Next.Delta delta = (Next.Delta) reader.next(position, WAIT);
                    if (delta.previousColumns().isEmpty()) {
                        sink.append(delta);
                    } else {
                        sink.alter(
                                delta,
                                () -> store.revision(view, delta.manifest().revision()));
                    }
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
