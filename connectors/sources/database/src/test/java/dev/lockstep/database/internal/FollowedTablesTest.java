package dev.lockstep.database.internal;

import static dev.lockstep.database.internal.FakeDatabase.Event.delete;
import static dev.lockstep.database.internal.FakeDatabase.Event.insert;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.database.internal.FakeDatabase.Event;
import dev.lockstep.database.internal.FakeDatabase.Kind;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes reach the store in batches, and one that does not fit has its table repaired alone. */
class FollowedTablesTest extends FakeDatabaseTestBase {
    @BeforeEach
    void followBoth() {
        follow(0, 1);
    }

    private static Event[] inserts(int table, int count) {
        return IntStream.range(0, count).mapToObj(n -> insert(table, "row" + n)).toArray(Event[]::new);
    }

    @Test
    void aLargeTransactionIsOneCommitOfSeveralBatches() {
        store.batches = 0;
        database.commit(inserts(0, 10_000));

        database.catchUp(store);

        assertThat(store.history).containsExactly("commit [0] at 1");
        assertThat(store.batches).isBetween(3, 20);
        assertMirrored(0);
    }

    /** With many rows after it, the store refuses the change long before the commit. */
    @ParameterizedTest
    @ValueSource(ints = {1, 10_000})
    void aRefusedChangeRepairsItsTableAndTheOthersGetTheTransactionAgain(int rowsAfter) {
        database.changeWithoutLog(insert(1, "unlogged"));
        database.commit(
                Stream.concat(Stream.of(insert(0, "b"), delete(1, "unlogged")), Stream.of(inserts(0, rowsAfter)))
                        .toArray(Event[]::new));

        database.catchUp(store);

        assertThat(store.history).containsExactly("repair 1: ROW_NOT_FOUND", "commit [0] at 1", "snapshot [1] at 1");
        assertMirrored(0, 1);
    }

    @Test
    void aTransactionThatChangesNoOtherTableIsNotReadAgain() {
        database.commit(insert(1, "b"), Event.of(Kind.UNDECODABLE, 1));

        database.catchUp(store);

        assertThat(store.history).containsExactly("repair 1: SCHEMA_CHANGED", "snapshot [1] at 1");
        assertThat(database.calls).containsOnlyOnce("stream from 0");
        assertMirrored(1);
    }

    @Test
    void twoTablesThatFailInOneTransactionAreBothRepairedForTheirFirstCause() {
        database.commit(delete(0, "absent"), Event.of(Kind.UNDECODABLE, 0), delete(1, "absent"));

        database.catchUp(store);

        assertThat(store.history).startsWith("repair 0: ROW_NOT_FOUND", "repair 1: ROW_NOT_FOUND");
        assertMirrored(0, 1);
    }

    @Test
    void aFailureThatIsRolledBackRepairsNothing() {
        database.commit(delete(1, "absent"), Event.of(Kind.UNDECODABLE, 1), Event.of(Kind.ROLLBACK, 1), insert(1, "b"));

        database.catchUp(store);

        assertThat(store.history).containsExactly("commit [1] at 1");
        assertMirrored(1);
    }

    @Test
    void aChangedColumnIsReportedBetweenTheChangesAroundIt() {
        database.commit(insert(0, "b"), Event.of(Kind.COLUMN, 0), insert(0, "c"));

        database.catchUp(store);

        assertThat(store.history).containsExactly("columns [c] of 0 with open rows [a, b]", "commit [0] at 1");
    }

    @Test
    void aTransactionOfOtherTablesMovesThePositionOnlyIfTheDatabaseNeedsThat() {
        database.commit(insert(2, "a"));
        database.storesEveryPosition = false;
        database.catchUp(store);
        assertThat(store.history).isEmpty();

        database.storesEveryPosition = true;
        database.catchUp(store);
        assertThat(store.history).containsExactly("commit [] at 1");
    }
}
