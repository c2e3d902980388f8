package dev.lockstep.core.internal.ingest;

import static dev.lockstep.core.internal.ingest.MigratingSource.partitioned;
import static dev.lockstep.core.internal.ingest.MigratingSource.relation;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lockstep.core.intercept.TableInterceptor;
import dev.lockstep.core.internal.hooks.Interceptors;
import dev.lockstep.core.internal.simulation.disk.Crash;
import dev.lockstep.core.internal.simulation.disk.SimulatedDisk;
import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.spi.internal.source.TypedTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** What a live database can tell the store of a table besides its changes. */
class TableMigrationsTest {
    private static final String ALL = "CREATE MATERIALIZED VIEW v AS SELECT id, n FROM t;";
    private static final String SUM = "CREATE MATERIALIZED VIEW v AS SELECT sum(n) FROM t;";
    private static final Relation PLAIN = relation("CREATE TABLE t (id int PRIMARY KEY, n int, secret text)");
    private static final Relation PARTITIONED = partitioned("CREATE TABLE t (id int PRIMARY KEY, n int)");

    private final Path folder = new SimulatedDisk(new Random(1)).getPath("/store");

    private MigratingSource start(Relation table, String flow, String... rows) {
        MigratingSource source = new MigratingSource(folder, table, flow);
        source.snapshot(source.wanted().withOrigin("first"), "start", rows);
        return source;
    }

    @Test
    void renamesAndAddedColumnsMakeNoRevisionAndStoreNothingNew() {
        Relation renamed = relation("CREATE TABLE u (id int PRIMARY KEY, added text, m int, hidden text)");
        try (MigratingSource source = start(PLAIN, ALL, "1, 10, x")) {
            source.reporter().redefine(source.redefined(source.followed(), renamed, "m=n", "hidden=secret"));
            source.commit("t1", "+2, y, 20, z");

            assertThat(source.followed().omitted()).containsExactlyInAnyOrder("added", "hidden");
            assertThat(source.store().namesInUse(source.followed())).containsExactly(RelationName.of("t"));
        }
        try (MigratingSource source =
                new MigratingSource(folder, renamed, ALL + "CREATE MATERIALIZED VIEW w AS SELECT max(m) FROM u")) {
            source.commit("t2", "-1");

            assertThat(source.store().wanted()).isEmpty();
            assertThat(source.revisions("v")).containsExactly("-: 1, 10", "t1: 1, 10; 2, 20", "t2: 2, 20");
            assertThat(source.revisions("w")).endsWith("t2: 20");
        }
    }

    @Test
    void aTableWithoutAKeyStillFindsItsRowsAfterColumnsComeAndGo() {
        try (MigratingSource source =
                start(relation("CREATE TABLE t (id int, n int)"), ALL, "1, 10", "1, 10", "2, 20")) {
            source.redefine("CREATE TABLE t (id int, n int, last text)");
            source.commit("t1", "-1, 10, a");
            source.redefine("CREATE TABLE t (first text, id int, n numeric(6,2))");
            source.commit("t2", "-a, 2, 20.00");

            assertThat(source.revisions("v"))
                    .containsExactly(
                            "-: 1, 10 x2; 2, 20", "t1: 1, 10; 2, 20", "repair: 1, 10.00; 2, 20.00", "t2: 1, 10.00");
        }
    }

    @Test
    void aLabelInTheMiddleOfAKeysEnumIsConvertedInTheStore() {
        String table = "CREATE TYPE size AS ENUM (%s); CREATE TABLE t (id size PRIMARY KEY, n size[])";
        try (MigratingSource source = start(relation(table.formatted("'s', 'l', 'xl'")), ALL, "l, {s,xl}", "xl, {l}")) {
            source.redefine(table.formatted("'s', 'm', 'l', 'xl'"));
            source.commit("t1", "+m, {m}", "-xl");

            assertThat(source.store().wanted()).isEmpty();
            assertThat(source.revisions("v")).endsWith("repair: l, {s,xl}; xl, {l}", "t1: m, {m}; l, {s,xl}");
        }
    }

    @Test
    void aNewKeyOverStoredColumnsNeedsNoSnapshotAndTheOldOneIsNoLongerKept() {
        try (MigratingSource source = start(PLAIN, SUM, "1, 10, x", "2, 20, y")) {
            source.redefine("CREATE TABLE t (id int, n int PRIMARY KEY, secret text)");
            source.commit("t1", "-10");

            assertThat(source.followed().omitted()).containsExactlyInAnyOrder("id", "secret");
            assertThat(source.revisions("v")).endsWith("t1: 20");
        }
    }

    @Test
    void aDefinitionThatTheStoredRowsCannotTakeBecomesARepair() {
        try (MigratingSource source = start(PLAIN, SUM, "1, 10, x", "2, 10, y")) {
            source.redefine("CREATE TABLE t (id int, n int PRIMARY KEY, secret text)");
            assertThat(source.view("v").state()).isEqualTo(ViewState.REPAIRING);
            source.snapshot(source.wanted(), "start", "1, 10, x", "2, 11, y");

            source.redefine("CREATE TABLE t (id int, n int, secret text PRIMARY KEY)");
            assertThat(source.wanted().omitted()).containsExactly("id");
            source.snapshot(source.wanted(), "start", "1, 10, x", "2, 12, y");
            source.commit("t1", "-x");

            assertThat(source.store().wanted()).isEmpty();
            assertThat(source.revisions("v")).containsExactly("-: 20", "repair: 21", "repair: 22", "t1: 12");
        }
    }

    @Test
    void aColumnThatTakesTheNameOfADroppedOneIsCopied() {
        try (MigratingSource source =
                start(relation("CREATE TABLE t (id int PRIMARY KEY, n int, m bigint)"), SUM, "1, 1, 7")) {
            source.redefine("CREATE TABLE t (id int PRIMARY KEY, n bigint)", "n=m");
            assertThat(source.wanted().omitted()).isEmpty();
            source.snapshot(source.wanted(), "start", "1, 7");

            assertThat(source.revisions("v")).containsExactly("-: 1", "repair: 7");
        }
    }

    @Test
    void onlyTheReadersOfAnAwaitedColumnHoldUntilAnotherTakesItsName() {
        String flow = SUM + "CREATE MATERIALIZED VIEW w AS SELECT count(*) FROM t";
        try (MigratingSource source = start(PLAIN, flow, "1, 10, x", "2, 20, y")) {
            source.reporter().awaitColumns(source.followed(), Set.of("n"), "the column n was dropped");
            source.commit("t1", "-2");
            assertThat(source.view("v").state()).isEqualTo(ViewState.REPAIRING);
            assertThat(source.revisions("w")).containsExactly("-: 2", "t1: 1");

            source.redefine("CREATE TABLE t (id int PRIMARY KEY, secret text, n bigint)");
            source.snapshot(source.wanted(), "t1", "1, x, 7");
            assertThat(source.revisions("v")).containsExactly("-: 30", "repair: 7");
        }
    }

    @Test
    void aViewKeepsWaitingForItsColumnThroughAnotherMigration() {
        try (MigratingSource source = start(PARTITIONED, SUM, "1, 10, 100", "2, 20, 200")) {
            source.reporter().awaitColumns(source.followed(), Set.of("n"), "the column n was dropped");
            source.reporter().repairPartitions(source.followed(), Set.of(100L), true, "a partition was dropped");
            source.snapshot(source.wanted(), "start");
            assertThat(source.view("v").state()).isEqualTo(ViewState.REPAIRING);

            source.reporter().redefine(source.redefined(source.followed(), PARTITIONED));
            source.snapshot(source.wanted(), "start", "2, 7, 200");
            assertThat(source.revisions("v")).containsExactly("-: 30", "repair: 7");
        }
    }

    @Test
    void aRequestUnderNamesThatWereTakenBackFailsOnlyItsOwnView() {
        Relation renamed = relation("CREATE TABLE t (id int PRIMARY KEY, m int, secret text)");
        start(PLAIN, SUM, "1, 10, x").close();
        try (MigratingSource source =
                new MigratingSource(folder, renamed, SUM + "CREATE MATERIALIZED VIEW w AS SELECT max(m) FROM t")) {
            assertThat(source.wanted().relation()).isEqualTo(PLAIN);
            source.snapshot(source.wanted(), "start", "1, 10, x");
            source.commit("t1", "+2, 20, y");

            assertThat(source.store().wanted()).isEmpty();
            assertThat(source.view("w").state()).isEqualTo(ViewState.FAILED);
            assertThat(source.revisions("v")).endsWith("t1: 30");
        }
    }

    @Test
    void aRepairGoesByTheStoredDefinitionEvenIfANewViewKnowsALaterOne() {
        Relation renamed = relation("CREATE TABLE t (id int PRIMARY KEY, m int, secret text, extra int)");
        start(PLAIN, SUM, "1, 10, x").close();
        try (MigratingSource source =
                new MigratingSource(folder, renamed, SUM + "CREATE MATERIALIZED VIEW w AS SELECT max(extra) FROM t")) {
            source.reporter().needsRepair(source.followed(), "it was rewritten");
            assertThat(source.wanted().origin()).isEqualTo("first");
            source.snapshot(source.redefined(source.wanted(), renamed, "m=n"), "start", "1, 11, x, 5");
            assertThat(source.wanted().omitted()).containsExactly("secret");
            source.snapshot(source.wanted(), "start", "1, 11, x, 5");

            assertThat(source.revisions("v")).startsWith("-: 10", "repair: 11");
            assertThat(source.revisions("w")).containsExactly("-: 5");
        }
    }

    @Test
    void anInterceptorGoesOnRedactingUnderTheNamesThatItKnows() {
        TableInterceptor masking = new TableInterceptor() {
            @Override
            public Object redact(String table, String column, Object value) {
                return table.equals("t") && column.equals("secret") ? "***" : value;
            }
        };
        Interceptors interceptors = new Interceptors(List.of(masking), List.of(), List.of(), notice -> {});
        try (MigratingSource source = new MigratingSource(
                folder, PLAIN, "CREATE MATERIALIZED VIEW v AS SELECT id, secret FROM t", interceptors)) {
            source.snapshot(source.wanted(), "start", "1, 10, x");
            source.redefine("CREATE TABLE u (id int PRIMARY KEY, n int, hidden text)", "hidden=secret");
            source.commit("t1", "+2, 20, y");

            assertThat(source.revisions("v")).endsWith("t1: 1, ***; 2, ***");

            // The view goes over to the column that has taken the later name.
            Relation swapped = relation("CREATE TABLE u (id int PRIMARY KEY, n int, old text, hidden text)");
            source.reporter().needsRepair(source.followed(), "a column was swapped");
            source.snapshot(
                    source.redefined(source.wanted(), swapped, "old=hidden", "hidden=fresh"), "t1", "3, 30, y, z");
            while (!source.store().wanted().isEmpty()) {
                source.snapshot(source.wanted(), "t1", "3, 30, y, z");
            }
            assertThat(source.revisions("v")).endsWith("repair: 3, ***");
        }
    }

    @Test
    void aDroppedPartitionsRowsAreNotSoughtByRedactedValues() {
        TableInterceptor allButId = new TableInterceptor() {
            @Override
            public Object redact(String table, String column, Object value) {
                return column.equals("id") ? value : value instanceof String ? "0" : (Object) 0;
            }
        };
        Interceptors interceptors = new Interceptors(List.of(allButId), List.of(), List.of(), notice -> {});
        try (MigratingSource source = new MigratingSource(folder, PARTITIONED, ALL, interceptors)) {
            source.snapshot(source.wanted(), "start", "1, 10, 100", "2, 20, 200", "3, 30, 300");
            source.reporter().repairPartitions(source.followed(), Set.of(100L), true, "a partition was dropped");
            source.snapshot(source.wanted(), "start");
            source.reporter()
                    .removeRows(
                            source.followed(),
                            row -> RowReader.valuesOf(row).get(1).equals(20L),
                            "so was another");
            source.snapshot(source.wanted(), "start", "3, 30, 300");

            assertThat(source.revisions("v"))
                    .containsExactly("-: 1, 0; 2, 0; 3, 0", "repair: 2, 0; 3, 0", "repair: 3, 0");
        }
    }

    @Test
    void theOtherPartitionsFollowTheStreamWhileOneIsStale() {
        try (MigratingSource source = start(PARTITIONED, ALL, "1, 10, 100", "2, 20, 200", "3, 30, 300")) {
            AtomicInteger signals = new AtomicInteger();
            source.store().onTablesChanged(signals::incrementAndGet);
            source.reporter().repairPartitions(source.followed(), Set.of(100L, 200L), true, "partitions have changed");
            assertThat(signals).hasValue(1);
            // The key of a dropped partition's row is free again.
            source.commit("t1", "+1, 11, 300", "+4, 40, 200");

            assertThat(source.view("v").state()).isEqualTo(ViewState.REPAIRING);
            assertThat(source.wanted().stalePartitions()).hasValue(Set.of(100L, 200L));
            source.snapshot(source.wanted(), "t1", "4, 40, 200");

            assertThat(source.followed().stalePartitions()).isEmpty();
            assertThat(source.revisions("v")).containsExactly("-: 1, 10; 2, 20; 3, 30", "repair: 1, 11; 3, 30; 4, 40");
        }
    }

    @Test
    void aStalePartitionIsRepairedBeforeTheCopyThatANewViewWaitsFor() {
        Relation table = partitioned("CREATE TABLE t (id int PRIMARY KEY, n int, m int)");
        start(table, SUM, "1, 10, 0, 100", "2, 20, 0, 200").close();
        try (MigratingSource source =
                new MigratingSource(folder, table, SUM + "CREATE MATERIALIZED VIEW w AS SELECT max(m) FROM t")) {
            source.reporter().repairPartitions(source.followed(), Set.of(100L), true, "a partition was dropped");
            assertThat(source.wanted()).isEqualTo(source.followed());
            source.snapshot(source.wanted(), "start");
            source.reporter().cannotSnapshot(source.wanted(), ErrorCode.SOURCE_SETUP.error("the role may not read it"));
            source.commit("t1", "+3, 30, 0, 200");

            assertThat(source.view("w").state()).isEqualTo(ViewState.FAILED);
            assertThat(source.revisions("v")).containsExactly("-: 30", "repair: 20", "t1: 50");
        }
    }

    @Test
    void aStalePartitionThatCannotBeCopiedFailsTheViewAtItsLastGoodRevision() {
        try (MigratingSource source = start(PARTITIONED, SUM, "1, 10, 100", "2, 20, 200")) {
            source.reporter().repairPartitions(source.followed(), Set.of(100L), true, "a partition has changed");
            source.reporter().cannotSnapshot(source.wanted(), ErrorCode.SCHEMA_CHANGED.error("it is foreign"));

            assertThat(source.store().followed()).isEmpty();
            assertThat(source.view("v").state()).isEqualTo(ViewState.FAILED);
            assertThat(source.revisions("v")).containsExactly("-: 30");
        }
    }

    @Test
    void aRebuildFromAnotherDatabaseEndsTheHistoriesEvenAfterANewStart() {
        try (MigratingSource source = start(PLAIN, SUM, "1, 10, x")) {
            UUID identity = source.view("v").descriptor().identity();
            source.reporter().startOver("the slot was lost");
            source.engine.lifecycle().rebuildAll(source.access(), true);
            assertThat(source.store().abandonedPosition()).isEmpty();
            assertThat(source.wanted().origin()).isEmpty();
            source.snapshot(source.wanted(), "elsewhere", "1, 99, x");

            assertThat(source.view("v").descriptor().identity()).isNotEqualTo(identity);
            assertThat(source.revisions("v")).containsExactly("-: 99");
        }
    }

    /** Each step is skipped if the store shows that it has been taken, as a source would after a crash. */
    private static final List<Consumer<MigratingSource>> STORY = List.of(
            source -> {
                if (isAt(source, "start", "first")) {
                    Relation wider = partitioned("CREATE TABLE t (id int PRIMARY KEY, m numeric(6,1))");
                    source.reporter()
                            .redefine(source.redefined(source.followed(), wider, "m=n")
                                    .withOrigin("wider"));
                }
            },
            source -> {
                if (isAt(source, "start", "wider")) {
                    source.reporter()
                            .removeRows(
                                    source.followed().withOrigin("fewer"),
                                    row -> RowReader.valuesOf(row).get(0).equals(1L),
                                    "a partition was dropped");
                }
            },
            source -> {
                if (isAt(source, "start", "fewer")) {
                    source.reporter()
                            .repairPartitions(
                                    source.followed().withOrigin("stale"),
                                    Set.of(200L),
                                    true,
                                    "a partition was loaded");
                }
            },
            source -> {
                if (isAt(source, "start", "stale")) {
                    source.commit("t1", "+4, 40, 300");
                }
            },
            source -> {
                if (isAt(source, "t1", "stale")) {
                    source.snapshot(source.wanted().withOrigin("whole"), "t1", "2, 21, 200");
                }
            },
            source -> {
                if (isAt(source, "t1", "whole")) {
                    source.reporter().startOver("the slot was lost");
                }
            },
            source -> {
                if (source.store().position().isEmpty()) {
                    assertThat(source.store().abandonedPosition()).hasValue("t1");
                    Relation rekeyed = relation("CREATE TABLE t (id bigint PRIMARY KEY, k numeric(6,1))");
                    TypedTable copy = source.redefined(source.wanted(), rekeyed, "k=m");
                    source.snapshot(copy.withOrigin("again"), "earlier", "2, 21", "5, 50");
                }
            },
            source -> {
                if (isAt(source, "earlier", "again")) {
                    source.commit("t2", "-2");
                }
            });

    private static boolean isAt(MigratingSource source, String position, String origin) {
        return source.store().position().filter(position::equals).isPresent()
                && source.followed().origin().equals(origin);
    }

    @Test
    void aPowerCutAtAnyWriteLeavesEachReportWholeOrAbsent() {
        long writes = tellStory(0);
        assertThat(writes).isGreaterThan(50);
        int stride = Integer.getInteger("stride", 7);
        for (long write = 1; write < writes; write += stride) {
            tellStory(write);
        }
    }

    /** Gives the number of writes that the story took, if the power did not fail. */
    private static long tellStory(long cutAt) {
        SimulatedDisk disk = new SimulatedDisk(new Random(cutAt));
        Path store = disk.getPath("/store");
        MigratingSource first = new MigratingSource(store, PARTITIONED, ALL);
        first.snapshot(first.wanted().withOrigin("first"), "start", "1, 10, 100", "2, 20, 200", "3, 30, 300");
        UUID identity = first.view("v").descriptor().identity();
        long before = disk.mutations();
        if (cutAt > 0) {
            disk.crashAfter(cutAt);
        }
        Throwable crash = catchThrowable(() -> STORY.forEach(step -> step.accept(first)));
        long writes = disk.mutations() - before;
        assertThat(crash).matches(thrown -> cutAt == 0 ? thrown == null : thrown instanceof Crash);
        // Closing may fail on the dead disk, but frees this process's hold on the store.
        Throwable unused = catchThrowable(first::close);
        disk.powerCut();

        try (MigratingSource source = new MigratingSource(store, PARTITIONED, ALL)) {
            STORY.forEach(step -> step.accept(source));
            assertThat(source.view("v").descriptor().identity()).isEqualTo(identity);
            assertThat(source.revisions("v"))
                    .as("after a cut at write %d", cutAt)
                    .containsExactly(
                            "-: 1, 10; 2, 20; 3, 30",
                            "repair: 1, 10.0; 2, 20.0; 3, 30.0",
                            "repair: 2, 20.0; 3, 30.0",
                            "repair: 2, 21.0; 3, 30.0; 4, 40.0",
                            "repair: 2, 21.0; 5, 50.0",
                            "t2: 5, 50.0");
        }
        return writes;
    }
}
