package dev.lockstep.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.internal.catalog.Limits;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FailureTest {
    private static final String FLOW = """
            CREATE TABLE bills (id int PRIMARY KEY, cents int, party int);
            CREATE TABLE parties (id int PRIMARY KEY, heads int);
            CREATE MATERIALIZED VIEW shares AS
                SELECT b.id, b.cents / p.heads AS share FROM bills b JOIN parties p ON p.id = b.party;
            CREATE MATERIALIZED VIEW largest AS SELECT max(share) FROM shares;
            CREATE MATERIALIZED VIEW spent AS SELECT sum(cents) FROM bills;
            """;

    @TempDir
    Path folder;

    @Test
    void anErrorInsideATransactionOrOnAnUnjoinedRowRaisesNothing() {
        try (Driver store = new Driver(folder, FLOW)) {
            store.insert("parties", "1, 0", "2, 0").snapshot();
            store.insert("bills", "1, 90, 1").update("parties", "1, 3").commit("t1");

            assertThat(store.deltas("shares")).containsExactly("basis:", "t1: +1, 30");
            assertThat(store.failures()).isEmpty();
        }
    }

    @Test
    void aCommittedErrorStopsTheViewAndItsChildrenAtThatRevisionAndNamesItsRow() {
        try (Driver store = new Driver(folder, FLOW)) {
            store.insert("parties", "1, 2").snapshot();
            store.insert("bills", "1, 90, 1").commit("t1");
            store.update("parties", "1, 0").commit("t2");
            store.update("parties", "1, 3").commit("mended in the same batch");
        }

        try (Driver store = new Driver(folder, FLOW)) {
            store.insert("bills", "2, 10, 1").commit("t4");

            assertThat(store.deltas("shares")).containsExactly("basis:", "t1: +1, 45");
            assertThat(store.deltas("largest")).containsExactly("basis: +NULL", "t1: NULL > 45");
            assertThat(store.deltas("spent")).hasSize(5).endsWith("t4: 90 > 100");
            assertThat(store.failures())
                    .extracting(LockstepException::code)
                    .containsExactly(ErrorCode.DIVISION_BY_ZERO, ErrorCode.PARENT_FAILED);
            assertThat(store.failures().get(0).facts())
                    .isEqualTo(Map.of(
                            Fact.VIEW,
                            "shares",
                            Fact.REVISION,
                            "2",
                            Fact.TRANSACTION,
                            "t2",
                            Fact.TABLE,
                            "parties",
                            Fact.KEY,
                            "(id)=(1)",
                            Fact.EXPRESSION,
                            "cents / heads"));
        }
    }

    @Test
    void anErrorInTheSnapshotLeavesNoRevisionAtAll() {
        try (Driver store = new Driver(folder, FLOW)) {
            store.insert("parties", "1, 0", "2, 1")
                    .insert("bills", "1, 90, 1", "2, 5, 2")
                    .snapshot();

            assertThat(Driver.errorOf(() -> store.rows("shares")).facts())
                    .containsEntry(Fact.REVISION, "0")
                    .containsEntry(Fact.KEY, "(id)=(1)");
            assertThat(Driver.errorOf(() -> store.rows("largest")).code()).isEqualTo(ErrorCode.PARENT_FAILED);
            assertThat(store.rows("spent")).containsExactly("95");
            assertThat(store.notices()).contains("view shares failed at revision 0: division by zero");
        }
    }

    @Test
    void theRowThatIsNamedIsNotOneWhoseErrorCancelled() {
        try (Driver store = new Driver(folder, FLOW)) {
            store.insert("parties", "1, 0", "2, 0").snapshot();
            store.insert("bills", "1, 90, 1", "2, 90, 2", "3, 90, 1")
                    .update("parties", "1, 3")
                    .commit("t1");

            assertThat(store.failures().get(0).facts())
                    .containsEntry(Fact.TABLE, "bills")
                    .containsEntry(Fact.KEY, "(id)=(2)");
        }
    }

    @Test
    void theRowThatIsNamedIsNotOneThatOnlyMovedATotal() {
        String flow =
                "CREATE TABLE t (id int PRIMARY KEY, x int); CREATE MATERIALIZED VIEW v AS SELECT id, s / x FROM t, (SELECT sum(x) s FROM t) z;";
        try (Driver store = new Driver(folder, flow)) {
            IntStream.range(0, 3000).forEach(id -> store.insert("t", id + ", 1"));
            store.snapshot();
            IntStream.range(0, 1500).forEach(id -> store.update("t", id + (id == 700 ? ", 0" : ", 2")));

            assertThat(store.commit("t1").failures().get(0).facts()).containsEntry(Fact.KEY, "(id)=(700)");
            assertThat(store.rebuild("v").failures().get(0).facts()).containsEntry(Fact.KEY, "(id)=(700)");
        }
    }

    @Test
    void anErrorBetweenTheChunksOfABackfillRaisesNothing() {
        String flow =
                "CREATE TABLE t (id int PRIMARY KEY); CREATE MATERIALIZED VIEW v AS SELECT 60 / (count(*) - 4) FROM t;";
        try (Driver store = new Driver(folder, flow, 1 << 20, 2, new ManualClock())) {
            store.insert("t", "1", "2", "3", "4", "5", "6", "7").snapshot();

            assertThat(store.rows("v")).containsExactly("20");
        }
    }

    @Test
    void aViewThatOutgrowsItsBudgetFailsAtThatTransaction() {
        try (Driver store = new Driver(folder, FLOW)) {
            store.lifecycle().limit(Limits.DEFAULT.withMaxRows(2));
            store.insert("parties", "1, 1").snapshot();
            IntStream.rangeClosed(1, 5)
                    .forEach(id -> store.insert("bills", id + ", 10, 1").commit("t" + id));

            assertThat(store.rows("shares")).containsExactly("1, 10", "2, 10");
            assertThat(store.rows("spent")).containsExactly("50");
            assertThat(store.failures().get(0).facts())
                    .containsEntry(Fact.TRANSACTION, "t3")
                    .containsEntry(Fact.LIMIT, "2")
                    .containsEntry(Fact.NEED, "3");
            assertThat(store.rebuild("shares").failures().get(0).facts())
                    .containsEntry(Fact.REVISION, "0")
                    .containsEntry(Fact.NEED, "5");
        }
    }

    @Test
    void errorsOfManyRowsSpillAndStillCancel() {
        String flow = """
                CREATE TABLE texts (id int PRIMARY KEY, s text);
                CREATE TABLE switches (id int PRIMARY KEY);
                CREATE MATERIALIZED VIEW v AS SELECT CASE WHEN w.id IS NULL THEN s::int END FROM texts LEFT JOIN switches w ON true;
                """;
        try (Driver store = new Driver(folder, flow, 1 << 20)) {
            IntStream.range(0, 5000).forEach(id -> store.insert("texts", id + ", bad " + id));
            store.insert("switches", "1").snapshot().delete("switches", "1").commit("t1");

            assertThat(store.rows("v")).hasSize(5000).containsOnly("NULL");
            assertThat(store.failures().get(0)).hasMessageContaining("bad 0");
        }
    }

    @Test
    void anOverflowOfCopiesIsBlamedOnItsOwnTransactionWithinABatch() {
        String flow =
                "CREATE TABLE t (x int); CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM t a, t b, t c, t d, t e, t f, t g, t h;";
        try (Driver store = new Driver(folder, flow).snapshot()) {
            store.insert("t", "1", "1").commit("t1").insert("t", "1").commit("t2");
            store.insert("t", Collections.nCopies(300, "1").toArray(String[]::new))
                    .commit("t3");
            store.truncate("t").commit("t4");

            assertThat(store.deltas("v")).containsExactly("basis: +0", "t1: 0 > 256", "t2: 256 > 6561");
            assertThat(store.failures().get(0).facts()).containsEntry(Fact.TRANSACTION, "t3");
        }
    }

    @Test
    void aSumThatOverflowsFailsItsView() {
        String flow = "CREATE TABLE t (x real); CREATE MATERIALIZED VIEW v AS SELECT sum(x) FROM t;";
        try (Driver store = new Driver(folder, flow)) {
            store.insert("t", "3e38").snapshot();
            store.insert("t", "3e38", "-3e38").commit("t1");
            store.delete("t", "-3e38").commit("t2");

            assertThat(store.deltas("v")).containsExactly("basis: +3e+38", "t1:");
            assertThat(store.failures().get(0).facts()).containsEntry(Fact.EXPRESSION, "sum(x)");
        }
    }
}
