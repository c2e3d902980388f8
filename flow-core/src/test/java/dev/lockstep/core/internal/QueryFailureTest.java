package dev.lockstep.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The committed states that leave a query without an answer. */
class QueryFailureTest {
    private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, n int);";
    private static final String KEYED =
            TABLE + "CREATE MATERIALIZED VIEW v AS SELECT n, id * 10 AS tens FROM t; CREATE UNIQUE INDEX ON v (n);";

    @TempDir
    Path folder;

    @Test
    void aDeclaredKeyPairsChangesAndSurvivesARestart() {
        try (Driver driver = new Driver(folder, KEYED)) {
            driver.insert("t", "1, 1", "2, 2").snapshot();
        }
        try (Driver driver = new Driver(folder, KEYED)) {
            driver.update("t", "1, 2").update("t", "2, 1").commit("swap");
            assertThat(driver.deltas("v")).endsWith("swap: 1, 10 > 1, 20; 2, 20 > 2, 10");
        }
        assertThat(Driver.errorOf(() -> new Driver(folder, KEYED.replace("v (n)", "v (tens)")))
                        .code())
                .isEqualTo(ErrorCode.VIEW_CHANGED);
    }

    @Test
    void aDuplicateOfADeclaredKeyFailsTheView() {
        try (Driver driver = new Driver(folder, KEYED)) {
            driver.insert("t", "1, 7").snapshot().insert("t", "2, 7").commit("t1");
            assertFailsWith(driver, ErrorCode.DUPLICATE_VIEW_KEY, "1");
            assertThat(driver.failures().get(0)).hasMessageContaining("(n)=(7)");
        }
    }

    @Test
    void aDuplicateInTheSnapshotFailsTheBackfill() {
        try (Driver driver = new Driver(folder, KEYED)) {
            driver.insert("t", "1, NULL", "2, NULL").snapshot();
            assertFailsWith(driver, ErrorCode.DUPLICATE_VIEW_KEY, "0");
        }
    }

    @Test
    void aSecondRowFailsAScalarSubquery() {
        try (Driver driver = new Driver(
                folder,
                TABLE
                        + "CREATE MATERIALIZED VIEW v AS SELECT id, (SELECT b.id FROM t b WHERE b.n = a.id) AS child FROM t a")) {
            driver.insert("t", "1, 0", "2, 1").snapshot();
            driver.insert("t", "3, 1").delete("t", "2, 1").commit("moves");
            driver.insert("t", "4, 1").commit("adds");
            assertFailsWith(driver, ErrorCode.TOO_MANY_ROWS, "2");
            assertThat(driver.rows("v")).containsExactly("1, 3", "3, NULL");
        }
    }

    @Test
    void aCycleFailsARecursionThatKeepsRepeats() {
        String view =
                "CREATE MATERIALIZED VIEW v AS WITH RECURSIVE r(id) AS (SELECT 1 UNION ALL SELECT n FROM t JOIN r USING (id)) SELECT * FROM r";
        try (Driver driver = new Driver(folder, TABLE + view)) {
            driver.insert("t", "1, 2").snapshot();
            driver.insert("t", "2, 3", "3, 1").delete("t", "1, 2").commit("no way in");
            driver.insert("t", "1, 2").commit("closes the cycle");
            assertFailsWith(driver, ErrorCode.RECURSION_LIMIT, "2");
        }
    }

    private static void assertFailsWith(Driver driver, ErrorCode code, String revision) {
        assertThat(driver.failures()).singleElement().satisfies(error -> {
            assertThat(error.code()).isEqualTo(code);
            assertThat(error.facts()).containsEntry(Fact.REVISION, revision);
        });
    }
}
