package dev.lockstep.operators.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.plan.internal.ClockRelation;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.sql.internal.Flow;
import dev.lockstep.sql.internal.Scripts;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Work follows the size of the change. It is counted in entries of state that are read, over a table so large that pending writes spill. The results are PostgreSQL's.
 */
class CostTest {
    private static final int ROWS = 12_000;
    private static final int BACKFILL_STEP = 500;
    private static final int READS_PER_LOADED_ROW = 40;
    private static final int READS_PER_CHANGE = 400;
    private static final String TABLE =
            "CREATE TABLE t (id int PRIMARY KEY, parent int, team int, score int, at timestamptz)";
    private static final Relation RELATION =
            Flow.parse(TABLE, "flow.sql").tables().get(0);
    private static final Instant START = Instant.parse("2024-01-01T00:00:00Z");

    private static Oracle postgres;
    private static List<Change> rows;
    private static List<Change> changes;

    /** One row in the middle gets another score, and the last one goes. */
    @BeforeAll
    static void fillTables() throws SQLException {
        postgres = new Oracle();
        postgres.execute(TABLE + """
                ; INSERT INTO t SELECT i, nullif(i / 2, 0), i %% 3, i::bigint * 7919 %% 100003, '%s'::timestamptz + (i - 6000) * interval '1 s' FROM generate_series(1, %d) i;
                CREATE INDEX ON t (parent); CREATE INDEX ON t (team, score); ANALYZE t""".formatted(START, ROWS));
        rows = new ArrayList<>(postgres.rowsOf("t", RELATION.schema()));
        Collections.shuffle(rows, new Random(1));
        String touched = "(SELECT * FROM t WHERE id IN (5000, %d) ORDER BY id) t".formatted(ROWS);
        List<Change> before = postgres.rowsOf(touched, RELATION.schema());
        postgres.execute("UPDATE t SET score = score + 1 WHERE id = 5000; DELETE FROM t WHERE id = " + ROWS);
        byte[] updated = postgres.rowsOf(touched, RELATION.schema()).get(0).after();
        changes = List.of(
                new Change(before.get(0).after(), updated, 1),
                Change.of(before.get(1).after(), -1));
    }

    @AfterAll
    static void disconnect() {
        postgres.close();
    }

    @TestFactory
    Stream<DynamicTest> aSmallChangeReadsLittleState() {
        return Scripts.lines("costs.txt")
                .map(sql -> dynamicTest(sql, () -> {
                    Query query = Scripts.view(sql).plan(Scripts.catalogOf(List.of(RELATION)));
                    Change tick = new Change(ClockRelation.rowAt(START), ClockRelation.rowAt(START.plusSeconds(2)), 1);
                    try (Execution execution = new Execution(query)) {
                        List<List<String>> results = new ArrayList<>();
                        results.add(execution.backfill(
                                table -> table.equals(RELATION) ? rows : List.of(Change.of(tick.before(), 1)),
                                BACKFILL_STEP));
                        long loading = execution.stateReads();
                        execution.maintain(
                                1, 1, (table, version) -> table.equals(RELATION) ? changes : List.of(tick), results);

                        String timed = sql.replace("now()", "'" + START.plusSeconds(2) + "'::timestamptz");
                        assertThat(results.get(1))
                                .as(sql)
                                .isEqualTo(postgres.sortedRows(query.schema(), "(" + timed + ") v"));
                        assertThat(loading)
                                .as("reads in the backfill of %s", sql)
                                .isLessThan((long) READS_PER_LOADED_ROW * ROWS);
                        assertThat(execution.stateReads() - loading)
                                .as("reads for a change of %s", sql)
                                .isLessThan(READS_PER_CHANGE);
                    }
                }));
    }
}
