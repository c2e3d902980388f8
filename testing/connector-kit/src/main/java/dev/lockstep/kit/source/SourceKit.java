package dev.lockstep.kit.source;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/**
 * Checks that a source keeps the rules of {@link dev.lockstep.spi.source.Source}. Each check commits transactions in a fresh
 * {@link SourceFixture}, lets the source feed a real engine, and compares every revision with what the system held.
 *
 * <pre>{@code
 * @TestFactory
 * Stream<DynamicTest> keepsTheContract(@TempDir Path folder) {
 *     return SourceKit.checks(() -> new JournalFixture(Files.createTempFile(folder, "journal", ".txt")));
 * }
 * }</pre>
 *
 * <p>To stand in for a crash, the kit makes every call to the store throw, drops what was not flushed, and opens a new source.
 */
public final class SourceKit {
    /** The tables that a fixture's system must have. */
    public static final List<String> TABLES = List.of(KitHistory.ACCOUNTS, KitHistory.TRANSFERS, KitHistory.LATE);

    /** More than fit into one batch. */
    private static final int MANY_ROWS = 2500;

    private interface Check {
        void run(SourceScenario scenario) throws Exception;
    }

    private SourceKit() {}

    /** The definition of one of the {@link #TABLES}, in SQL that PostgreSQL and MySQL both read. */
    public static String createTable(String table) {
        return "CREATE TABLE " + table + " (id integer PRIMARY KEY, amount bigint)";
    }

    /**
     * The checks, for a JUnit {@code @TestFactory}. One that fails says which rule was broken.
     *
     * @param fixtures makes a fresh system for each check
     */
    public static Stream<DynamicTest> checks(Callable<? extends SourceFixture> fixtures) {
        return Stream.of(
                test("commits whole transactions", fixtures, SourceKit::wholeTransactions),
                test("resumes from every position", fixtures, SourceKit::everyPosition),
                test("survives a crash within a snapshot or a transaction", fixtures, SourceKit::crashWithin),
                test("survives a crash before and after a flush", fixtures, SourceKit::crashAroundFlush),
                test("acknowledges only what is durable", fixtures, SourceKit::acknowledgements),
                test("publishes while it runs, and stops", fixtures, SourceKit::followsAndStops),
                test("adds a late table behind a backlog", fixtures, SourceKit::lateTableBehindBacklog),
                test("adds a late table while it runs", fixtures, SourceKit::lateTableWhileRunning));
    }

    private static DynamicTest test(String rule, Callable<? extends SourceFixture> fixtures, Check check) {
        return DynamicTest.dynamicTest(rule, () -> {
            try (SourceFixture system = fixtures.call();
                    KitStore store = new KitStore();
                    SourceScenario scenario = new SourceScenario(system, store)) {
                scenario.setUp();
                try {
                    check.run(scenario);
                } catch (AssertionError e) {
                    throw new AssertionError(
                            "The check \"" + rule + "\" failed "
                                    + scenario.lastCrash().situation() + ": " + e.getMessage(),
                            e);
                }
            }
        });
    }

    private static void wholeTransactions(SourceScenario scenario) throws Exception {
        scenario.catchUp();
        scenario.commit(2);
        scenario.commitOpening(MANY_ROWS);
        scenario.commitSlowly();
        scenario.catchUp();
    }

    private static void everyPosition(SourceScenario scenario) throws Exception {
        scenario.catchUp();
        scenario.commit(3);
        while (scenario.isBehind()) {
            scenario.crash(CrashPoint.AFTER_COMMIT);
        }
        scenario.catchUp();
    }

    private static void crashWithin(SourceScenario scenario) throws Exception {
        scenario.crash(CrashPoint.IN_SNAPSHOT);
        scenario.catchUp();
        scenario.commit(2);
        scenario.crash(CrashPoint.IN_TRANSACTION);
        scenario.catchUp();
    }

    private static void crashAroundFlush(SourceScenario scenario) throws Exception {
        scenario.catchUp();
        scenario.commit(2);
        scenario.crash(CrashPoint.BEFORE_FLUSH);
        scenario.crash(CrashPoint.AFTER_FLUSH);
        scenario.commit(1);
        scenario.catchUp();
    }

    private static void acknowledgements(SourceScenario scenario) throws Exception {
        scenario.catchUp();
        scenario.delayFlushes(Duration.ofMillis(100));
        scenario.commit(2);
        SourceScenario.Run run = scenario.follow();
        run.awaitPublished();
        scenario.commit(1);
        run.awaitPublished();
        run.stop();
    }

    private static void followsAndStops(SourceScenario scenario) throws Exception {
        scenario.catchUp();
        scenario.followStopped().awaitStop();
        SourceScenario.Run run = scenario.follow();
        scenario.commit(1);
        run.awaitPublished();
        scenario.commit(3);
        run.stop();
        scenario.catchUp();
    }

    /** The system is ahead of the store, so its present rows are not the snapshot that the store's position needs. */
    private static void lateTableBehindBacklog(SourceScenario scenario) throws Exception {
        scenario.catchUp();
        scenario.commit(1);
        scenario.catchUp();
        scenario.commit(2);
        scenario.wantLateTable();
        scenario.requireLateTable(scenario.catchUp());
    }

    private static void lateTableWhileRunning(SourceScenario scenario) throws Exception {
        scenario.catchUp();
        SourceScenario.Run run = scenario.follow();
        scenario.commit(1);
        run.awaitPublished();
        scenario.wantLateTable();
        scenario.commit(1);
        run.await(
                () -> !scenario.isTableWanted(),
                "left a table waiting. Look at StoreState.wanted() between transactions");
        scenario.commit(1);
        run.awaitPublished();
        run.stop();
        scenario.requireLateTable(run);
    }
}
