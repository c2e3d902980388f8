package dev.lockstep.database.internal;

import static dev.lockstep.database.internal.FakeDatabase.Event.delete;
import static dev.lockstep.database.internal.FakeDatabase.Event.insert;
import static dev.lockstep.format.error.ErrorCode.SOURCE_UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.database.internal.FakeDatabase.Event;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The first snapshot, and what a run does when the database fails. */
class DatabaseFollowerTest extends FakeDatabaseTestBase {
    @Test
    void theLogGoesOnWhereTheFirstSnapshotEnds() {
        database.commit(insert(0, "b"));
        database.duringCopy =
                stop -> database.commit(insert(0, "c" + database.rows(0).size()));
        store.want(0, 1);

        database.catchUp(store);
        assertThat(store.rows(0)).containsExactly("a", "b");
        database.catchUp(store);

        assertThat(store.history).containsExactly("snapshot [0, 1] at 1", "commit [0] at 2", "commit [0] at 3");
        assertMirrored(0, 1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRunEndsOnItsSnapshotUnlessTheDatabaseNeedsAStream(boolean mustStream) {
        database.mustStreamAfterSnapshot = mustStream;
        store.want(0);

        database.catchUp(store);

        assertThat(database.calls.contains("stream from 0")).isEqualTo(mustStream);
    }

    @Test
    void aCopyThatFailsIsAbandonedAndTakenAgain() {
        Runnable fault = failing(SOURCE_UNAVAILABLE);
        database.duringCopy = stop -> fault.run();
        store.want(0, 1);

        database.catchUp(store);

        assertThat(database.calls).containsExactly("release", "abandon", "down", "release");
        assertThat(store.history).containsExactly("snapshot [0, 1] at 0");
        assertMirrored(0, 1);
    }

    @Test
    void aRowWhoseKeyCannotBeReadKeepsOnlyItsTableOutOfTheSnapshot() {
        Runnable fault = failing(ErrorCode.ROW_UNIDENTIFIED);
        database.duringCopy = stop -> fault.run();
        store.want(0, 1);

        database.catchUp(store);

        assertThat(store.history).endsWith("snapshot [1] at 0");
        assertMirrored(1);
    }

    @Test
    void aStopDuringTheCopyLeavesNothing() {
        database.duringCopy = StopSignal::request;
        store.want(0);

        database.catchUp(store);

        assertThat(database.calls).containsExactly("release", "abandon");
        assertThat(store.position()).isEmpty();
    }

    @Test
    void aSnapshotWhoseCommitFailsIsNotAbandonedSinceItMayBeDurable() {
        store.beforeSnapshotCommit = failing(ErrorCode.STORAGE_FAILED);
        store.want(0);

        assertThat(failureOfRun().code()).isEqualTo(ErrorCode.STORAGE_FAILED);
        assertThat(database.calls).doesNotContain("abandon");
    }

    @Test
    void aDatabaseThatWasNeverReachedIsReportedAtOnce() {
        database.onConnect = failing(SOURCE_UNAVAILABLE);

        assertThat(failureOfRun().facts()).containsEntry(Fact.SOURCE, "fake://db");
        assertThat(database.warnings).isEmpty();
    }

    @Test
    void aStoreThatHasFollowedADatabaseWaitsForItUnlessItRunsUntilIdle() {
        follow(0);
        database.commit(insert(0, "b"));
        database.onConnect = failing(SOURCE_UNAVAILABLE, SOURCE_UNAVAILABLE);
        assertThat(failureOfRun().code()).isEqualTo(SOURCE_UNAVAILABLE);

        database.whenIdle = () -> database.stop.request();
        database.run(store, false);

        assertThat(database.warnings).containsExactly("Reconnecting to fake://db: as planned");
        assertMirrored(0);
    }

    @Test
    void aTransactionThatIsCutOffCountsOnceAndTheOutageWarnsOnce() {
        follow(0);
        database.commit(insert(0, "b"));
        database.commit(insert(0, "c"), insert(0, "d"));
        Runnable fault = failing(null, null, SOURCE_UNAVAILABLE);
        database.beforeEvent = event -> fault.run();
        database.onConnect = failing(null, ErrorCode.SLOT_BUSY);

        database.catchUp(store);

        assertThat(store.history).containsExactly("commit [0] at 1", "commit [0] at 2");
        assertThat(database.calls).containsSubsequence("stream from 0", "down", "stream from 1");
        assertThat(database.warnings).containsExactly("Reconnecting to fake://db for up to 60 s: as planned");
        assertMirrored(0);
    }

    @ParameterizedTest
    @EnumSource(names = {"SLOT_BUSY", "SOURCE_MISMATCH"})
    void whatIsNoOutageEndsTheRun(ErrorCode code) {
        follow(0);
        database.commit(insert(0, "b"));
        Runnable fault = failing(code);
        database.beforeEvent = event -> fault.run();

        assertThat(failureOfRun().code()).isEqualTo(code);
    }

    @Test
    void aLossThatDoesNotShowAgainCostsNoSnapshot() {
        follow(0);
        database.commit(insert(0, "b"));
        Runnable fault = failing(ErrorCode.SLOT_LOST);
        database.beforeEvent = event -> fault.run();

        database.catchUp(store);

        assertThat(store.history).containsExactly("commit [0] at 1");
    }

    @Test
    void aLogMayBeLostAnyNumberOfTimesIfTheStoreCatchesUpInBetween() {
        follow(0);
        database.commit(insert(0, "lost"));
        database.duringCopy =
                stop -> database.commit(insert(0, "kept" + database.rows(0).size()));
        database.beforeEvent = event -> {
            if (event.after().startsWith("lost")) {
                throw ErrorCode.SLOT_LOST.error("as planned");
            }
        };
        database.whenIdle = () -> {
            if (database.warnings.size() < 5) {
                database.commit(insert(0, "lost" + database.rows(0).size()));
            } else {
                database.stop.request();
            }
        };

        database.run(store, false);

        assertThat(store.history)
                .filteredOn(line -> line.startsWith("snapshot"))
                .hasSize(5);
        assertMirrored(0);
    }

    @Test
    void onlyARunUntilIdleGivesUpOnAnOutage() {
        follow(0);
        database.outageLimit = Duration.ZERO;
        database.commit(insert(0, "b"));
        Runnable fault = failing(SOURCE_UNAVAILABLE, SOURCE_UNAVAILABLE, SOURCE_UNAVAILABLE, SOURCE_UNAVAILABLE);
        database.beforeEvent = event -> {
            fault.run();
            database.stop.request();
        };

        assertThat(failureOfRun().code()).isEqualTo(SOURCE_UNAVAILABLE);
        database.run(store, false);

        assertMirrored(0);
    }

    @Test
    void aHeldSnapshotComparesPositionsAndTurnsAStopIntoAnError() {
        database.commit(insert(0, "b"));
        database.duringCopy = StopSignal::throwIfRequested;
        TypedTable table = FakeStore.table(0);
        try (HeldSnapshot held = HeldSnapshot.take(() -> database.snapshot(List.of(table)), database.stop)) {
            List<String> positions = List.of("0", "1", "2", Long.toUnsignedString(-1));
            assertThat(positions).map(held::includes).containsExactly(true, true, false, false);
            assertThat(positions).map(held::isReachedAt).containsExactly(false, true, true, true);

            database.stop.request();
            assertThat(catchThrowableOfType(LockstepException.class, () -> held.rows(table, row -> {}))
                            .code())
                    .isEqualTo(ErrorCode.ENGINE_STOPPED);
        }
    }

    /** Connections and copies fail, rows vanish with no event, and tables are wanted while the log is being read. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aRandomHistoryWithFaultsEndsInTheDatabasesRows(int seed) {
        Random random = new Random(seed);
        Random streamFaults = new Random(seed);
        Random copyFaults = new Random(seed);
        follow(0);
        database.beforeEvent = event -> failing(streamFaults.nextInt(150) == 0 ? SOURCE_UNAVAILABLE : null)
                .run();
        database.duringCopy = stop -> {
            database.commit(insert(copyFaults.nextInt(3), "copy" + copyFaults.nextLong()));
            failing(copyFaults.nextInt(6) == 0 ? SOURCE_UNAVAILABLE : null).run();
        };
        for (int round = 0; round < 200; round++) {
            int table = random.nextInt(3);
            String row = "r" + random.nextInt(10);
            Event toggle = database.rows(table).contains(row) ? delete(table, row) : insert(table, row);
            if (random.nextInt(40) == 0) {
                database.changeWithoutLog(insert(table, "unlogged"));
                database.commit(toggle, delete(table, "unlogged"));
            } else {
                database.commit(toggle, insert(random.nextInt(3), "n" + round));
            }
            if (round == 60 || round == 120) {
                store.want(round / 60);
            }
            if (round % 25 == 24) {
                database.catchUp(store);
            }
        }

        assertMirrored(0, 1, 2);
        assertThat(store.history).anyMatch(line -> line.startsWith("repair"));
    }
}
