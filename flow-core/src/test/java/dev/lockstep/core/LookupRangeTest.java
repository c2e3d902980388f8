package dev.lockstep.core;

import static dev.lockstep.core.FlowEngineTest.errorOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.query.KeyBounds;
import dev.lockstep.format.Row;
import dev.lockstep.format.error.ErrorCode;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LookupRangeTest {
    private static final List<String> SHELVES = List.of("", "a", "ab", "b", "é");

    private record Key(String shelf, int place) {
        /** Compares with the leading values of a key. */
        int compareTo(List<Object> bound) {
            int byShelf = bound.isEmpty() ? 0 : shelf.compareTo((String) bound.get(0));
            return byShelf != 0 || bound.size() < 2 ? byShelf : Integer.compare(place, (Integer) bound.get(1));
        }
    }

    private final FlowEngine engine =
            FlowEngine.inMemory().notices(notice -> {}).open();

    @BeforeEach
    void activate() {
        engine.activate("""
                CREATE TABLE books (shelf text, place int, PRIMARY KEY (shelf, place));
                CREATE MATERIALIZED VIEW stock AS SELECT * FROM books;
                CREATE MATERIALIZED VIEW places AS SELECT nullif(place, 0) AS place, count(*) FROM books GROUP BY 1;
                CREATE MATERIALIZED VIEW shelves AS SELECT shelf FROM books""");
    }

    @AfterEach
    void close() {
        engine.close();
    }

    @Test
    void everyRangeIsThatOfASortedSetWhileRowsComeAndGo() {
        Random random = new Random(1);
        NavigableSet<Key> model = new TreeSet<>(Comparator.comparing(Key::shelf).thenComparing(Key::place));
        int rowsFound = 0;
        for (int step = 0; step < 300; step++) {
            Key key = new Key(SHELVES.get(random.nextInt(SHELVES.size())), placeOf(random));
            Transaction change = engine.manualSource().begin();
            if (model.remove(key)) {
                change.delete("books", key);
            } else {
                model.add(key);
                change.insert("books", key);
            }
            change.commit("t" + step);
            if (step == 150) {
                engine.rebuild("stock");
            }

            List<Object> lower = boundOf(random);
            List<Object> upper = boundOf(random);
            boolean takesLower = random.nextBoolean();
            boolean takesUpper = random.nextBoolean();
            boolean descends = random.nextBoolean();
            int limit = random.nextInt(20);
            KeyBounds bounds = takesLower
                    ? KeyBounds.all().from(lower.toArray())
                    : KeyBounds.all().after(lower.toArray());
            bounds = (takesUpper ? bounds.through(upper.toArray()) : bounds.before(upper.toArray())).limit(limit);
            List<Key> expected = (descends ? model.descendingSet() : model)
                    .stream()
                            .filter(row -> row.compareTo(lower) > (takesLower ? -1 : 0)
                                    && row.compareTo(upper) < (takesUpper ? 1 : 0))
                            .limit(limit)
                            .toList();
            assertThat(keys(engine.lookupRange("stock", descends ? bounds.descending() : bounds)))
                    .isEqualTo(expected);
            assertThat(keys(engine.lookupPrefix("stock", lower.toArray())))
                    .isEqualTo(model.stream()
                            .filter(row -> row.compareTo(lower) == 0)
                            .toList());
            rowsFound += expected.size();
        }
        assertThat(rowsFound).isGreaterThan(300);
    }

    /** The encoding of 255 ends in the greatest byte. */
    private static int placeOf(Random random) {
        return List.of(-256, -1, 0, 1, 255, 256, Integer.MAX_VALUE).get(random.nextInt(7));
    }

    private static List<Object> boundOf(Random random) {
        return List.<Object>of(SHELVES.get(random.nextInt(SHELVES.size())), placeOf(random))
                .subList(0, random.nextInt(3));
    }

    private static List<Key> keys(List<Row> rows) {
        return rows.stream()
                .map(row -> new Key(row.getString("shelf"), row.getInt("place")))
                .toList();
    }

    @Test
    void nullsComeFirstAndBoundsThatFitNoKeyAreRefused() {
        engine.manualSource()
                .begin()
                .insert("books", "a", 0)
                .insert("books", "a", -5)
                .commit("t1");
        assertThat(engine.lookupPrefix("places"))
                .extracting(row -> row.get("place"))
                .containsExactly(null, -5);
        assertThat(engine.lookupRange("places", KeyBounds.all().after((Object) null)))
                .hasSize(1);

        assertThat(errorOf(() -> engine.lookupPrefix("stock", "a", 1, 2)).code())
                .isEqualTo(ErrorCode.BAD_ARGUMENT);
        assertThat(errorOf(() -> engine.lookupPrefix("shelves", "a")).plainMessage())
                .contains("has no key");
        assertThat(errorOf(() -> engine.lookupPrefix("stok", "a")).plainMessage())
                .endsWith("did you mean \"stock\"?");
    }
}
