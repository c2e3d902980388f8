package dev.lockstep.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With a budget of 1 MB, each stage has to spill. */
class LargeTransactionTest {
    private static final int ROWS = 60_000;
    private static final String FLOW = """
            CREATE TABLE brands (id int PRIMARY KEY, name text);
            CREATE TABLE products (id int PRIMARY KEY, brand int, cents int);
            CREATE MATERIALIZED VIEW labels AS SELECT p.id, b.name FROM products p LEFT JOIN brands b ON b.id = p.brand;
            CREATE MATERIALIZED VIEW by_price AS SELECT cents, count(*) FROM products GROUP BY cents;
            CREATE MATERIALIZED VIEW overall AS SELECT count(*), min(cents), max(count) FROM by_price;
            """;

    @Test
    void aTransactionAndItsFanOutNeedNotFitInMemory(@TempDir Path folder) {
        try (Driver store = new Driver(folder, FLOW, 1 << 20)) {
            store.insert("brands", "1, old").snapshot();
            IntStream.range(0, ROWS).forEach(id -> store.insert("products", id + ", 1, " + id % (ROWS / 2)));
            store.commit("load").update("brands", "1, new").commit("rename");

            assertThat(store.deltas("labels").get(2))
                    .isEqualTo(IntStream.range(0, ROWS)
                            .mapToObj(id -> id + ", old > " + id + ", new")
                            .collect(Collectors.joining("; ", "rename: ", "")));

            store.truncate("products").insert("products", "7, 1, 99").commit("truncate");

            assertThat(store.rows("labels")).containsExactly("7, new");
            assertThat(store.deltas("overall"))
                    .containsExactly(
                            "basis: +0, NULL, NULL",
                            "load: 0, NULL, NULL > 30000, 0, 2",
                            "rename:",
                            "truncate: 30000, 0, 2 > 1, 99, 1");
            assertThat(folder.resolve("scratch")).isEmptyDirectory();
        }
    }

    @Test
    void rowsLargerThanAPageAreJoinedAndGrouped(@TempDir Path folder) {
        String flow = """
                CREATE TABLE docs (id int PRIMARY KEY, body text);
                CREATE MATERIALIZED VIEW twins AS SELECT a.id, count(*) FROM docs a JOIN docs b ON a.body = b.body GROUP BY a.id, b.body;
                """;
        try (Driver store = new Driver(folder, flow, 1 << 20)) {
            IntStream.range(0, 12).forEach(id -> store.insert("docs", id + ", " + "x".repeat(200_000) + id % 4));
            store.snapshot().delete("docs", "0, NULL").commit("t1");

            assertThat(store.deltas("twins")).endsWith("t1: -0, 3; 4, 3 > 4, 2; 8, 3 > 8, 2");
        }
    }
}
