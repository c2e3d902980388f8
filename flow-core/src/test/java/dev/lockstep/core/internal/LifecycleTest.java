package dev.lockstep.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.revisions.internal.DeltaReader;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LifecycleTest {
    private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, n int);";
    private static final String TOTAL = "CREATE MATERIALIZED VIEW total AS SELECT sum(n) FROM t;";
    private static final String DOUBLED = "CREATE MATERIALIZED VIEW doubled AS SELECT sum * 2 AS twice FROM total;";
    private static final String FLOW = TABLE + TOTAL + DOUBLED;

    @TempDir
    Path folder;

    private final ManualClock clock = new ManualClock();
    private Driver store;

    @BeforeEach
    void takeSnapshot() {
        store = open(folder.resolve("store"), FLOW)
                .insert("t", "1, 10")
                .snapshot()
                .settle();
    }

    private Driver open(Path path, String flow) {
        return new Driver(path, flow, 1 << 20, 10, clock);
    }

    private void restart(String flow) {
        store.close();
        store = open(folder.resolve("store"), flow);
    }

    @AfterEach
    void close() {
        store.close();
    }

    private PublishedView unsettled(String view) {
        return new RevisionStore(folder.resolve("store")).view(view);
    }

    private void addRows(int count) {
        IntStream.range(100, 100 + count).forEach(id -> store.insert("t", id + ", 1"));
        store.commit("load").settle();
    }

    @Test
    void aResumedViewPublishesEveryRevisionThatItMissedAndItsChildWaitsForIt() {
        store.lifecycle().pause("total");
        store.insert("t", "2, 1").commit("t1").insert("t", "3, 1").commit("t2");
        restart(FLOW);
        store.lifecycle().pause("total");

        assertThat(store.view("total").state()).isEqualTo(ViewState.PAUSED);
        assertThat(store.deltas("doubled")).containsExactly("basis: +20");

        store.lifecycle().resume("total");
        store.lifecycle().resume("total");
        assertThat(store.deltas("total")).containsExactly("basis: +10", "t1: 10 > 11", "t2: 11 > 12");
        assertThat(store.deltas("doubled")).containsExactly("basis: +20", "t1: 20 > 22", "t2: 22 > 24");
    }

    @Test
    void otherViewsGoOnWhileOneBackfillsFromItsBasis() {
        addRows(100);
        store.activate("CREATE MATERIALIZED VIEW large AS SELECT count(*), max(n) FROM t;");
        for (int step = 1; step <= 3; step++) {
            store.engine().work();
            store.update("t", "199, " + (20 * step))
                    .commit("t" + step)
                    .source()
                    .writer()
                    .flush();

            assertThat(unsettled("total").lastRevision()).isEqualTo(1 + step);
            assertThat(unsettled("large").state()).isEqualTo(ViewState.BACKFILLING);
        }

        assertThat(store.deltas("large"))
                .containsExactly(
                        "load: +101, 10", "t1: 101, 10 > 101, 20", "t2: 101, 20 > 101, 40", "t3: 101, 40 > 101, 60");
    }

    @Test
    void aBackfillGoesOnFromItsLastCheckpointAfterAKill() throws IOException {
        addRows(1000);
        store.activate("CREATE MATERIALIZED VIEW copy AS SELECT id FROM t WHERE id % 100 = 0;");
        for (int step = 0; step < 90; step++) {
            clock.advance(Duration.ofSeconds(1));
            store.engine().work();
        }
        store.copyTo(folder.resolve("killed"));
        assertThat(store.notices()).anyMatch(notice -> notice.matches("backfill of copy: \\d+ rows so far"));

        try (Driver revived = open(folder.resolve("killed"), FLOW)) {
            long steps = Stream.generate(revived.engine()::work)
                    .takeWhile(worked -> worked)
                    .count();

            assertThat(steps).as("of the 100 that the whole takes").isBetween(10L, 35L);
            assertThat(revived.rows("copy"))
                    .containsExactly("100", "200", "300", "400", "500", "600", "700", "800", "900", "1000");
        }
    }

    @Test
    void aRebuildTakesTheNameWithItsChildrenAndResetsTheOldReader() {
        addRows(50);
        PublishedView old = unsettled("total");
        try (DeltaReader reader = old.deltasAfter(1)) {
            store.rebuild("total").engine().work();
            UUID successor = new StoreFolder(folder.resolve("store"))
                    .catalog()
                    .current()
                    .find("total", Listing.Role.SUCCESSOR)
                    .orElseThrow()
                    .identity();
            store.rebuild("total")
                    .insert("t", "2, 5")
                    .commit("t2")
                    .source()
                    .writer()
                    .flush();
            assertThat(old.lastRevision())
                    .as("the old identity goes on meanwhile")
                    .isEqualTo(2);

            assertThat(store.deltas("total")).containsExactly("load: +60", "t2: 60 > 65");
            assertThat(store.view("total").descriptor().identity()).isEqualTo(successor);
            assertThat(store.deltas("doubled")).containsExactly("load: +120", "t2: 120 > 130");
            assertThat(Driver.errorOf(reader::nextRevision).code()).isEqualTo(ErrorCode.VIEW_RESET);
        }
        assertThat(new RevisionStore(folder.resolve("store"))
                        .view("total", old.descriptor().identity())
                        .lastRevision())
                .as("its history stays")
                .isEqualTo(2);
    }

    @Test
    void changedSqlReplacesAViewAndTheChildThatChangesWithIt() {
        String changed = TABLE + """
                CREATE MATERIALIZED VIEW total AS SELECT max(n) AS most FROM t;
                CREATE MATERIALIZED VIEW halved AS SELECT most / 2 AS half FROM total;
                """;
        assertThat(Driver.errorOf(() -> store.activate(changed)).code()).isEqualTo(ErrorCode.VIEW_CHANGED);
        assertThat(Driver.errorOf(() -> store.replace(changed)).facts())
                .as("its child would break")
                .containsEntry(Fact.VIEW, "doubled");

        store.replace(changed + "CREATE MATERIALIZED VIEW doubled AS SELECT half * 4 AS twice FROM halved;");
        store.insert("t", "2, 30").commit("t1");

        assertThat(store.deltas("doubled")).containsExactly("basis: +20", "t1: 20 > 60");
        assertThat(store.deltas("total")).containsExactly("basis: +10", "t1: 10 > 30");
    }

    @Test
    void aViewCannotBeReplacedByOneThatReadsItself() {
        assertThat(Driver.errorOf(
                        () -> store.replace("CREATE MATERIALIZED VIEW total AS SELECT twice AS sum FROM doubled;")))
                .hasMessageContaining("read itself");
    }

    @Test
    void aReplacementThatFailsLeavesTheOldViewItsName() {
        store.replace("CREATE MATERIALIZED VIEW total AS SELECT sum(n / (id - 1)) FROM t;")
                .insert("t", "2, 1")
                .commit("t1");

        assertThat(store.failures())
                .extracting(LockstepException::code)
                .containsExactly(ErrorCode.DIVISION_BY_ZERO, ErrorCode.PARENT_FAILED);
        assertThat(store.deltas("doubled")).containsExactly("basis: +20", "t1: 20 > 22");

        restart(FLOW);
        assertThat(store.failures()).as("once the flow is back to the old SQL").isEmpty();
    }

    @Test
    void aNewViewOnASuccessorIsNotReadableBeforeThatIs() {
        String plus = "CREATE MATERIALIZED VIEW total AS SELECT sum(n) + 100 AS sum FROM t;";
        store.replace(plus + DOUBLED.replace("* 2", "/ (sum - 110)"))
                .activate("CREATE MATERIALIZED VIEW late AS SELECT sum FROM total;");

        assertThat(store.rows("total")).as("while its child cannot follow").containsExactly("10");
        assertThat(Driver.errorOf(() -> store.rows("late")).code()).isEqualTo(ErrorCode.VIEW_NOT_READY);

        store.activate(plus + DOUBLED);
        assertThat(store.rows("total")).containsExactly("110");
        assertThat(store.rows("late")).containsExactly("110");
        assertThat(store.rows("doubled")).containsExactly("220");
    }

    @Test
    void goingBackToTheOldSqlCallsAReplacementOff() {
        UUID child = store.view("doubled").descriptor().identity();
        store.replace("CREATE MATERIALIZED VIEW total AS SELECT sum(n) + 100 AS sum FROM t;");
        assertThat(Driver.errorOf(() -> store.activate(FLOW)).code()).isEqualTo(ErrorCode.VIEW_CHANGED);

        assertThat(store.replace(FLOW).rows("total")).containsExactly("10");
        assertThat(store.view("doubled").descriptor().identity()).isEqualTo(child);
    }

    @Test
    void aChildThatHasFailedByItselfDoesNotHoldItsParentBack() {
        store.activate("CREATE MATERIALIZED VIEW broken AS SELECT 1 / (sum - 11) FROM total")
                .insert("t", "2, 1")
                .commit("t1")
                .settle();

        assertThat(store.rebuild("total").deltas("total")).containsExactly("t1: +11");
        restart(FLOW);
        assertThat(store.rows("broken")).containsExactly("-1");
        assertThat(store.insert("t", "3, 1").commit("t2").rebuild("broken").rows("broken"))
                .containsExactly("1");
    }

    @Test
    void rebuildingAChildFromTheSourceWaitsForItsParentsTables() {
        store.lifecycle().rebuild("doubled", Driver.SOURCE);
        assertThat(store.settle().engine().progress().haveSettled(Set.of("doubled")))
                .isFalse();

        assertThat(store.copy().insert("t", "1, 7").snapshot().deltas("doubled"))
                .containsExactly("basis: +14");
    }

    @Test
    void aStepOfCatchingUpIsBoundedInBytesAsWellAsInVersions() {
        store.lifecycle().pause("total");
        for (int transaction = 1; transaction <= 5; transaction++) {
            for (int row = 0; row < 300; row++) {
                store.insert("t", (transaction * 1000 + row) + ", 1");
            }
            store.commit("t" + transaction).settle();
        }
        store.lifecycle().resume("total");
        store.engine().work();

        assertThat(unsettled("total").lastRevision()).isEqualTo(1);
    }

    @Test
    void aPauseOrARetirementBeforeTheFirstSnapshotHolds() {
        Path other = folder.resolve("other");
        try (Driver first = open(other, FLOW)) {
            first.lifecycle().retire("doubled");
            first.lifecycle().pause("total");
        }
        try (Driver second = open(other, FLOW).snapshot().settle()) {
            assertThat(new RevisionStore(other).views())
                    .extracting(PublishedView::state)
                    .containsExactly(ViewState.RETIRED, ViewState.PAUSED);
            assertThat(second.failures()).isEmpty();
        }
    }

    @Test
    void rebuildingAChildMendsAllItsFailedParents() {
        store.activate("""
                CREATE MATERIALIZED VIEW a AS SELECT 10 / n AS x FROM t;
                CREATE MATERIALIZED VIEW b AS SELECT 20 / n AS y FROM t;
                CREATE MATERIALIZED VIEW c AS SELECT x + y AS z FROM a, b;
                """);
        store.update("t", "1, 0").commit("t1").update("t", "1, 5").commit("t2");
        assertThat(store.failures()).hasSize(3);
        assertThat(Driver.errorOf(() -> store.lifecycle().resume("a")).code()).isEqualTo(ErrorCode.VIEW_FAILED);
        assertThat(Driver.errorOf(() -> store.activate("CREATE MATERIALIZED VIEW d AS SELECT x FROM a"))
                        .code())
                .isEqualTo(ErrorCode.VIEW_FAILED);

        assertThat(store.rebuild("c").deltas("c")).containsExactly("t2: +6");
        assertThat(store.failures()).isEmpty();
    }

    @Test
    void aPausedChildStaysPausedThroughItsParentsRebuild() {
        store.lifecycle().pause("doubled");
        store.insert("t", "2, 1")
                .commit("t1")
                .rebuild("total")
                .settle()
                .insert("t", "3, 1")
                .commit("t2");

        assertThat(store.deltas("doubled")).containsExactly("t1: +22");
        assertThat(store.view("doubled").state()).isEqualTo(ViewState.PAUSED);
    }

    @Test
    void aRetiredViewIsUnreadableAndOnlyActivateBringsItBack() {
        PublishedView reader = store.view("doubled");
        assertThat(Driver.errorOf(() -> store.lifecycle().retire("total"))).hasMessageContaining("read by [doubled]");

        store.lifecycle().retire("doubled");
        store.lifecycle().retire("doubled");
        restart(FLOW);

        assertThat(Driver.errorOf(reader::lastRevision).code()).isEqualTo(ErrorCode.VIEW_RETIRED);
        assertThat(Driver.errorOf(() -> store.view("doubled")).code()).isEqualTo(ErrorCode.VIEW_RETIRED);
        assertThat(store.activate(FLOW).rows("doubled")).containsExactly("20");
        assertThat(Driver.errorOf(reader::lastRevision).code()).isEqualTo(ErrorCode.VIEW_RESET);
    }

    @Test
    void retiringGivesBackTheRoomOfAViewAndOfATableThatOnlyItRead() {
        restart(FLOW);
        long before = DiskUse.of(folder.resolve("store"));
        store.activate(
                        "CREATE TABLE wide (id int PRIMARY KEY, s text); CREATE MATERIALIZED VIEW texts AS SELECT DISTINCT s FROM wide;")
                .copy();
        IntStream.range(0, 300).forEach(id -> store.insert("wide", id + ", " + "x".repeat(5000) + id));
        store.snapshot().settle();
        // The log's last file is never deleted, and a restart makes the next transaction begin another.
        restart(FLOW);
        store.insert("t", "2, 1").commit("t1").settle();
        restart(FLOW);
        assertThat(DiskUse.of(folder.resolve("store"))).isGreaterThan(before + 4_000_000);

        store.lifecycle().retire("texts");
        store.settle();

        assertThat(DiskUse.of(folder.resolve("store"))).isLessThan(before + 100_000);
        assertThat(store.source().store().former())
                .extracting(table -> table.tableName())
                .containsExactly("wide");
    }
}
