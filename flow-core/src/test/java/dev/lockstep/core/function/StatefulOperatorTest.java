package dev.lockstep.core.function;

import static dev.lockstep.core.function.TestOperator.headroom;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.StoreClient;
import dev.lockstep.core.query.QueryRequest;
import dev.lockstep.core.query.QueryResult;
import dev.lockstep.core.status.ViewStatus;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.revisions.StoreReader;
import dev.lockstep.spi.function.LookupTable;
import dev.lockstep.spi.function.UserFunction;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A user's operator through a store's life: pauses, kills, absent code and new versions. */
class StatefulOperatorTest {
    private static final String VIEWS = """
            CREATE MATERIALIZED VIEW all_orders AS SELECT count(*) FROM orders;
            CREATE MATERIALIZED VIEW room AS SELECT * FROM headroom(TABLE orders);
            CREATE MATERIALIZED VIEW child AS SELECT customer, room FROM room;
            """;

    @TempDir
    Path root;

    private Shop shop;

    @BeforeEach
    void trade() {
        shop = new Shop(root, 1, VIEWS, headroom(1));
        shop.trade(8);
    }

    @AfterEach
    void close() {
        shop.close();
    }

    /**
     * Holds each revision of the view and of its child to the model, and each repair to the next of the function's versions.
     *
     * @return the transactions that the view has a revision for
     */
    private List<String> assertEveryRevision(int... versions) {
        List<String> transactions = new ArrayList<>();
        for (String view : List.of("child", "room")) {
            shop.awaitCaughtUp(view);
            transactions.clear();
            int repairs = 0;
            for (long number = 1; number <= shop.newest(view).revision(); number++) {
                try (RelationalRevision revision = StoreReader.open(shop.folder).revision(view, number)) {
                    repairs += revision.manifest().repair().isPresent() ? 1 : 0;
                    Optional<String> transaction = revision.manifest().transaction();
                    if (transaction.isPresent()) {
                        assertThat(Shop.headroomIn(revision.rows()))
                                .as("%s after %s", view, transaction.get())
                                .isEqualTo(shop.headroomAfter(transaction.get(), versions[repairs]));
                        transactions.add(transaction.get());
                    }
                }
            }
            assertThat(repairs).as("the repairs of %s", view).isEqualTo(versions.length - 1);
        }
        assertThat(shop.engine.failures()).isEmpty();
        assertThat(shop.engine.verify()).isEmpty();
        return transactions;
    }

    @Test
    void aPausedViewReadsTheRowsAsTheyWereAtEachVersion() {
        shop.engine.pause("room");
        shop.trade(15);
        // A clean stop sweeps the history that no view needs.
        shop.restart(headroom(1));
        shop.trade(15);
        assertThat(shop.engine.verify()).isEmpty();
        shop.engine.resume("room");

        assertThat(assertEveryRevision(1)).hasSize(38);
    }

    @Test
    void aReplayAfterAKillGivesTheSameRevisions() throws IOException {
        shop.restart(headroom(1));
        shop.trade(12);
        String chain = shop.newest("room").chain();
        shop.killAndRestart(headroom(1));

        assertThat(shop.newest("room").chain()).isEqualTo(chain);
        shop.trade(5);
        assertThat(assertEveryRevision(1)).hasSize(25);
    }

    @Test
    void aBackfillAndAQueryAgreeWithTheMaintainedView() {
        long pinned = shop.newest("room").version();
        shop.engine.pin("room", "earlier");
        shop.trade(10);
        shop.engine.activate("CREATE MATERIALIZED VIEW late AS SELECT * FROM headroom(TABLE orders)");
        shop.trade(3);

        assertThat(shop.newest("late").digest()).isEqualTo(shop.newest("room").digest());
        QueryRequest query = QueryRequest.of("SELECT * FROM headroom(TABLE orders)");
        try (QueryResult now = shop.engine.query(query);
                QueryResult then = shop.engine.query(query.atVersion(pinned))) {
            assertThat(Shop.headroomIn(now)).isNotEmpty().isEqualTo(shop.headroomNow(1));
            assertThat(Shop.headroomIn(then)).isNotEmpty().isEqualTo(shop.headroomAfter("t8", 1));
        }
        assertThat(shop.engine.explain("room"))
                .contains(
                        "Java functions: headroom (version 1)",
                        "Java operator headroom for each customer, looking up customers (id, credit)");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void withoutItsFunctionAViewWaitsAndLosesNoRevision(boolean isKilled) throws IOException {
        stopAndRestart(isKilled);
        shop.trade(10);

        assertThat(shop.engine.failures()).singleElement().satisfies(error -> {
            assertThat(error.code()).isEqualTo(ErrorCode.FUNCTION_MISSING);
            assertThat(error.facts()).containsEntry(Fact.VIEW, "room");
        });
        assertThat(shop.notices)
                .contains(
                        "View room stands still, because the view needs the Java function headroom (version 1), which is not registered.");
        assertThat(shop.newest("all_orders").transaction()).contains("t18");
        assertThat(shop.newest("child").transaction()).contains("t8");
        try (QueryResult rows = shop.engine.query("SELECT * FROM room")) {
            assertThat(Shop.headroomIn(rows)).isEqualTo(shop.headroomAfter("t8", 1));
        }
        assertThat(shop.engine.verify())
                .extracting(LockstepException::code)
                .containsExactly(ErrorCode.FUNCTION_MISSING);

        shop.restart();
        shop.trade(2);
        stopAndRestart(isKilled, headroom(1));
        assertThat(assertEveryRevision(1)).hasSize(20);
    }

    @Test
    void aStoppedStoreShowsWhichViewItsLastEngineLeftWaiting() {
        StoreClient client = StoreClient.at(shop.folder).withNotices(notice -> {});
        Supplier<String> room = () -> {
            ViewStatus status = client.status().view("room").orElseThrow();
            return status.state().label() + " " + status.failure().map(LockstepException::code);
        };
        shop.close();
        // A command that needs no function is no reason to raise an alarm.
        client.pin("all_orders", "a");
        assertThat(room.get()).isEqualTo("running Optional.empty");

        shop.restart();
        shop.trade(2);
        assertThat(room.get()).isEqualTo("paused Optional[FUNCTION_MISSING]");
        shop.close();
        client.pin("all_orders", "b");
        assertThat(room.get()).isEqualTo("paused Optional[FUNCTION_MISSING]");

        client.withFunctions(headroom(1)).pin("all_orders", "c");
        assertThat(room.get()).isEqualTo("running Optional.empty");

        shop.restart();
        shop.restart(headroom(2));
        shop.awaitCaughtUp("room");
        assertThat(room.get()).isEqualTo("running Optional.empty");
    }

    private void stopAndRestart(boolean isKilled, UserFunction... functions) throws IOException {
        if (isKilled) {
            shop.killAndRestart(functions);
        } else {
            shop.restart(functions);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aNewVersionRepairsTheViewInPlace(boolean isKilled) throws IOException {
        UUID identity = shop.newest("room").identity();
        stopAndRestart(isKilled, headroom(2));
        shop.awaitCaughtUp("child");

        assertThat(shop.newest("room").identity()).isEqualTo(identity);
        assertThat(shop.newest("room").repair().orElseThrow().cause())
                .isEqualTo("the Java function headroom has changed from version 1 to 2");
        try (RelationalRevision repaired = StoreReader.open(shop.folder).newest("child")) {
            assertThat(Shop.headroomIn(repaired.rows())).isEqualTo(shop.headroomNow(2));
        }
        shop.trade(4);
        stopAndRestart(isKilled, headroom(2));
        shop.trade(4);
        stopAndRestart(isKilled, headroom(3));
        shop.trade(4);
        assertThat(assertEveryRevision(1, 2, 3)).hasSize(20);
    }

    @Test
    void aNewVersionAlsoRepairsAViewThatHasWaitedForTheOldOne() throws IOException {
        shop.killAndRestart();
        shop.trade(5);
        shop.killAndRestart(headroom(2));
        shop.trade(2);

        assertThat(assertEveryRevision(1, 2)).endsWith("t8", "t14", "t15");
    }

    @Test
    void aPausedViewIsRepairedWhenItResumes() {
        shop.engine.pause("room");
        shop.trade(3);
        shop.restart(headroom(2));
        shop.trade(2);
        assertThat(shop.newest("room").transaction()).contains("t8");
        assertThat(shop.engine.verify()).isEmpty();
        shop.engine.resume("room");

        assertThat(assertEveryRevision(1, 2)).endsWith("t8", "t12", "t13");
    }

    @Test
    void aFunctionWithOtherColumnsNeedsARebuild() throws IOException {
        TestOperator old = headroom(2);
        shop.killAndRestart(new TestOperator(
                "headroom",
                "2",
                List.of(TestOperator.CUSTOMERS, LookupTable.of("orders", "total")),
                old.output(),
                old.body()));
        shop.trade(2);
        assertThat(shop.engine.failures())
                .singleElement()
                .extracting(LockstepException::plainMessage)
                .isEqualTo(
                        "the view needs the Java function headroom (version 1), and the registered one declares other columns or tables");

        shop.engine.rebuild("room");
        shop.awaitCaughtUp("child");
        try (RelationalRevision rebuilt = StoreReader.open(shop.folder).newest("child")) {
            assertThat(Shop.headroomIn(rebuilt.rows())).isEqualTo(shop.headroomNow(2));
        }
    }

    @Test
    void aViewCanBeReplacedWhileItsFunctionIsAbsent() throws IOException {
        shop.killAndRestart();
        shop.engine.replace("CREATE MATERIALIZED VIEW room AS SELECT 7 AS customer, 8 AS room");

        assertThat(shop.query("SELECT * FROM child")).containsExactly("7, 8");
        assertThat(shop.engine.failures()).isEmpty();
    }

    @Test
    void verifyFindsAnOperatorWhoseResultDependsOnItsHistory() {
        shop.restart(
                headroom(1), TestOperator.of(List.of(), (row, weight, transaction) -> transaction.emit(1, "called")));
        shop.engine.activate("CREATE MATERIALIZED VIEW calls AS SELECT * FROM op(TABLE orders)");
        shop.trade(10);

        assertThat(shop.engine.verify())
                .singleElement()
                .extracting(LockstepException::code)
                .isEqualTo(ErrorCode.VIEW_DIFFERS);
    }
}
