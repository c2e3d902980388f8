package dev.lockstep.database.internal;

import static dev.lockstep.database.internal.FakeDatabase.Event.delete;
import static dev.lockstep.database.internal.FakeDatabase.Event.insert;
import static dev.lockstep.format.error.ErrorCode.SOURCE_UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A table that is wanted later joins the stream with no gap and no overlap. */
class LateSnapshotTest extends FakeDatabaseTestBase {
    @BeforeEach
    void followTheFirstAndWantTheSecond() {
        follow(0);
        store.want(1);
    }

    @Test
    void onlyTheChangesAfterTheCopyAreAddedToIt() {
        database.beforeLateSnapshot = table -> database.commit(insert(1, "before"), delete(1, "a"));
        database.duringCopy = stop -> {
            database.commit(insert(0, "b"), insert(1, "after"), delete(1, "before"));
            // The stream has spooled that transaction once it sends the next.
            CompletableFuture<Void> spooled = new CompletableFuture<>();
            database.beforeEvent = event -> {
                if (event.table() == 2) {
                    spooled.complete(null);
                }
            };
            database.commit(insert(2, "marker"));
            spooled.join();
        };

        database.catchUp(store);

        assertThat(store.history)
                .containsExactly("commit [] at 1", "commit [0] at 2", "commit [] at 3", "snapshot [1] at 3");
        assertThat(store.rows(1)).containsExactly("after");
        assertThat(scratch).isEmptyDirectory();
    }

    @Test
    void theCopyWaitsUntilAStreamCoversTheTable() {
        database.coverage = LateTable.Coverage.NOT_YET;
        database.commit(insert(1, "b"));
        database.beforeEvent = event -> database.coverage = LateTable.Coverage.IN_NEW_STREAM;

        database.catchUp(store);

        assertThat(database.calls)
                .filteredOn(call -> call.startsWith("stream"))
                .containsExactly("stream from 0", "stream from 1");
        assertMirrored(1);
    }

    @Test
    void aTableWhoseCopyMeetsAnOutageGivesWayToTheNextAndIsTriedAgain() {
        store.want(2);
        Runnable fault = failing(SOURCE_UNAVAILABLE);
        database.beforeLateSnapshot = table -> fault.run();

        database.catchUp(store);

        assertThat(store.history).containsExactly("snapshot [2] at 0", "snapshot [1] at 0");
        assertThat(database.warnings).containsExactly("Retrying the snapshot of t1 for up to 60 s: as planned");
    }

    @Test
    void aCopyThatKeepsFailingEndsARunUntilIdle() {
        database.outageLimit = Duration.ZERO;
        database.beforeLateSnapshot = table -> failing(SOURCE_UNAVAILABLE).run();

        assertThat(failureOfRun().code()).isEqualTo(SOURCE_UNAVAILABLE);
        assertThat(store.wanted()).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource(
            names = {
                "SOURCE_SETUP",
                "SOURCE_LOGIN_REFUSED",
                "REPLICA_IDENTITY_MISSING",
                "SCHEMA_CHANGED",
                "VIEW_MAY_DIFFER"
            })
    void anObstacleRefusesItsTableAlone(ErrorCode obstacle) {
        store.want(2);
        Runnable fault = failing(obstacle);
        database.beforeLateSnapshot = table -> fault.run();

        database.catchUp(store);

        assertThat(store.history).containsExactly("refuse 1: " + obstacle, "snapshot [2] at 0");
    }

    @ParameterizedTest
    @CsvSource({"0, refuse 0: SCHEMA_CHANGED", "2000, snapshot [0] at 0"})
    void aTableUnderRepairMayBeGoneForTheGracePeriod(int millis, String outcome) {
        store.unwant(1);
        store.needsRepair(store.followed().get(0), "renamed");
        database.renameGracePeriod = Duration.ofMillis(millis);
        Runnable fault = failing(ErrorCode.SCHEMA_CHANGED);
        database.beforeLateSnapshot = table -> fault.run();

        database.catchUp(store);

        assertThat(store.history).endsWith(outcome);
    }

    @Test
    void aTableThatIsNoLongerWantedEndsItsCopy() {
        database.duringCopy = stop -> {
            database.commit(insert(0, "b"));
            stop.pause(Duration.ofHours(1));
        };
        database.beforeEvent = event -> store.unwant(1);

        database.catchUp(store);

        assertThat(database.calls).contains("release");
        assertThat(store.history).containsExactly("commit [0] at 1");
        assertThat(scratch).isEmptyDirectory();
    }
}
