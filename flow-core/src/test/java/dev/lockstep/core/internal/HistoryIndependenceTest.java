package dev.lockstep.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A result depends on the live rows alone, where running totals would remember what is gone. */
class HistoryIndependenceTest {
    private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, n numeric, f double precision);";

    @TempDir
    Path folder;

    private Driver view(String query) {
        return new Driver(folder, TABLE + "CREATE MATERIALIZED VIEW v AS " + query).snapshot();
    }

    @Test
    void aGroupShowsTheShortestLiveFormOfItsKeyWhicheverCameFirst() {
        try (Driver store = view("SELECT n, count(*) FROM t GROUP BY n")) {
            store.insert("t", "1, 2.500, 0").commit("t1");
            store.insert("t", "2, 2.5, 0", "3, 2.50, 0").commit("t2");
            store.delete("t", "2, NULL, NULL").commit("t3");

            assertThat(store.deltas("v")).endsWith("t1: +2.500, 1", "t2: 2.500, 1 > 2.5, 3", "t3: 2.5, 3 > 2.50, 2");
        }
    }

    @Test
    void aSumForgetsTheScaleAndTheNanOfARowThatIsGone() {
        try (Driver store = view("SELECT sum(n) FROM t")) {
            store.insert("t", "1, 1.5, 0", "2, 0.0001, 0", "3, NaN, 0").commit("t1");
            store.delete("t", "3, NULL, NULL").commit("t2");
            store.delete("t", "2, NULL, NULL").commit("t3");

            assertThat(store.deltas("v")).endsWith("t1: NULL > NaN", "t2: NaN > 1.5001", "t3: 1.5001 > 1.5");
        }
    }

    @Test
    void aFloatSumGetsBackWhatAHugeTermHadSwallowed() {
        try (Driver store = view("SELECT sum(f) FROM t")) {
            store.insert("t", "1, 0, 1e300", "2, 0, 0.1")
                    .commit("t1")
                    .source()
                    .writer()
                    .flush();
            store.delete("t", "1, NULL, NULL").commit("t2");

            assertThat(store.deltas("v")).endsWith("t1: NULL > 1e+300", "t2: 1e+300 > 0.1");
        }
    }
}
