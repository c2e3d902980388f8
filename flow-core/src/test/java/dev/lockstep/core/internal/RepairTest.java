package dev.lockstep.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.internal.catalog.Limits;
import dev.lockstep.format.Next;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.Repair;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.revisions.StoreReader;
import dev.lockstep.spi.source.SourceTable;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** In each story, the rows of {@code t} change with no event after the transaction t1. */
class RepairTest {
    private static final String FLOW = """
            CREATE TABLE t (id int PRIMARY KEY, n int);
            CREATE TABLE u (id int PRIMARY KEY);
            CREATE MATERIALIZED VIEW copy AS SELECT * FROM t;
            CREATE MATERIALIZED VIEW both_counts AS SELECT (SELECT sum(n) FROM copy) AS t, (SELECT count(*) FROM u) AS u;
            CREATE MATERIALIZED VIEW other AS SELECT count(*) FROM u;
            """;

    @TempDir
    Path folder;

    private final ManualClock clock = new ManualClock();
    private Driver store;

    @BeforeEach
    void changeTheTableUnseen() {
        store = new Driver(folder, FLOW, 1 << 20, 2, clock);
        store.insert("t", "1, 10", "2, 20", "3, 30").snapshot();
        transact("t1", () -> store.insert("t", "4, 40"));
        store.source().reporter().needsRepair(store.table("t"), "it was rewritten");
        transact("t2", () -> store.insert("u", "1"));
        transact("t3", () -> store.insert("u", "2"));
    }

    @AfterEach
    void close() {
        store.close();
    }

    private void transact(String transaction, Runnable changes) {
        clock.advance(Duration.ofMinutes(1));
        changes.run();
        store.commit(transaction).settle();
    }

    private void copyAgain() {
        store.copy().insert("t", "1, 10", "2, 21", "4, 40", "5, 50");
        store.snapshot().settle();
    }

    @Test
    void theViewsOfTheTableHoldWhileTheOthersGoOn() {
        assertThat(store.source().store().wanted())
                .extracting(table -> table.tableName())
                .containsExactly("t");
        assertThat(Stream.of("copy", "both_counts", "other")
                        .map(view -> store.view(view).state()))
                .containsExactly(ViewState.REPAIRING, ViewState.REPAIRING, ViewState.RUNNING);
        assertThat(store.deltas("both_counts")).containsExactly("basis: +60, 0", "t1: 60, 0 > 100, 0");
        assertThat(store.rows("other")).containsExactly("2");
    }

    @Test
    void theNextSnapshotGivesEachOneRevisionWithThePairedDifference() {
        UUID identity = store.view("copy").descriptor().identity();
        copyAgain();
        transact("t4", () -> store.delete("t", "5, 50"));

        assertThat(store.deltas("copy")).endsWith("t1: +4, 40", "basis: 2, 20 > 2, 21; -3, 30; +5, 50", "t4: -5, 50");
        assertThat(store.deltas("both_counts")).endsWith("basis: 100, 0 > 121, 2", "t4: 121, 2 > 71, 2");
        try (RelationalRevision repair = StoreReader.open(folder).revision("copy", 2)) {
            assertThat(repair.manifest().identity()).isEqualTo(identity);
            assertThat(repair.manifest().transaction()).isEmpty();
            assertThat(repair.manifest().version()).isEqualTo(5);
            assertThat(repair.manifest().repair())
                    .hasValue(new Repair("the rows of t may have changed with no event: it was rewritten", 3, 5));
        }
        assertThat(store.view("copy").state()).isEqualTo(ViewState.RUNNING);
    }

    @Test
    void aReaderGoesOnThroughTheRepairWithoutAReset() {
        try (ViewReader reader = StoreReader.open(folder).reader("copy");
                RelationalRevision start = reader.newest(Duration.ZERO).orElseThrow()) {
            assertThat(reader.next(start.manifest().position(), Duration.ZERO)).isInstanceOf(Next.Pending.class);
            copyAgain();

            assertThat(reader.next(start.manifest().position(), Duration.ZERO))
                    .isInstanceOfSatisfying(
                            Next.Delta.class,
                            delta -> assertThat(delta.manifest().revision()).isEqualTo(2));
        }
    }

    @Test
    void theVersionsThatARepairStandsForCannotBeRead() {
        StoreReader reader = StoreReader.open(folder);
        Instant afterT2 = Instant.EPOCH.plusSeconds(150);
        assertThat(Driver.errorOf(() -> reader.asOf("copy", afterT2)).code()).isEqualTo(ErrorCode.VERSION_SKIPPED);
        store.lifecycle().pause("other");
        copyAgain();

        assertThat(Driver.errorOf(() -> reader.atVersion("copy", 4)))
                .returns(ErrorCode.VERSION_SKIPPED, LockstepException::code)
                .hasMessageContaining("it was rewritten");
        assertThat(reader.commonVersion("copy", "other")).isEqualTo(2);
    }

    @Test
    void aRefusedSnapshotFailsTheViewsAtTheirLastGoodRevision() {
        SourceTable table = store.source().store().wanted().get(0);
        store.source().reporter().cannotSnapshot(table, ErrorCode.SCHEMA_CHANGED.error("the table is gone"));

        assertThat(store.failures())
                .extracting(error -> error.code() + " " + error.facts().get(Fact.REVISION))
                .containsExactly("SCHEMA_CHANGED 2", "PARENT_FAILED 2");
        assertThat(store.rows("copy")).hasSize(4);
    }

    @Test
    void aViewThatIsAddedMeanwhileStartsFromTheRightRows() {
        store.activate("CREATE MATERIALIZED VIEW greatest AS SELECT max(n) FROM copy")
                .settle();
        assertThat(store.view("greatest").state()).isEqualTo(ViewState.BACKFILLING);
        copyAgain();

        assertThat(store.deltas("greatest")).containsExactly("basis: +50");
    }

    @Test
    void aViewThatWaitsHoldsNoLogAndRetentionForgetsOldRepairs() {
        store.lifecycle().limit(Limits.DEFAULT.withMaxLag(1000).retaining(Duration.ofMinutes(30), Long.MAX_VALUE));
        IntStream.range(3, 103).forEach(id -> transact("u" + id, () -> store.insert("u", "" + id)));
        copyAgain();
        assertThat(store.rows("both_counts")).containsExactly("121, 102");
        IntStream.range(103, 203).forEach(id -> transact("u" + id, () -> store.insert("u", "" + id)));

        assertThat(store.view("both_counts").descriptor().repairs()).isEmpty();
        assertThat(store.deltas("both_counts")).endsWith("u202: 121, 201 > 121, 202");
        assertThat(store.view("both_counts").lastRevision()).isEqualTo(102);
    }
}
