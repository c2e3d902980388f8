package dev.lockstep.kit.source;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.ConnectorContext;
import dev.lockstep.spi.internal.source.SourceRunner;
import dev.lockstep.spi.source.Detachable;
import dev.lockstep.spi.source.Source;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** One check's system, store and history, with the steps that the checks are written in. Each step fails by AssertionError. */
final class SourceScenario implements AutoCloseable {
    private static final String VIEW = "kit_rows";
    private static final String LATE_VIEW = "kit_rows_with_late";
    private static final List<String> EARLY_TABLES = List.of(KitHistory.ACCOUNTS, KitHistory.TRANSFERS);
    private static final Duration POLL = Duration.ofMillis(10);
    private static final Set<ErrorCode> OF_REPEATS =
            Set.of(ErrorCode.ROW_DUPLICATED, ErrorCode.ROW_NOT_FOUND, ErrorCode.ROW_CONTRADICTED);

    private final SourceFixture system;
    private final KitStore store;
    private final KitHistory history = new KitHistory();
    private final List<Run> runs = new ArrayList<>();
    private CrashPoint lastCrash = CrashPoint.NEVER;
    private volatile Duration flushDelay = Duration.ZERO;

    SourceScenario(SourceFixture system, KitStore store) {
        this.system = system;
        this.store = store;
    }

    /** Loads the first rows, and asks for their tables. */
    void setUp() throws Exception {
        system.load(history.next(3));
        store.attach(system.connector());
        store.activate(VIEW, EARLY_TABLES);
    }

    CrashPoint lastCrash() {
        return lastCrash;
    }

    /** Commits some small transactions in the system. */
    void commit(int transactions) throws Exception {
        for (int count = 0; count < transactions; count++) {
            commitOpening(2);
        }
    }

    /** Commits one transaction that inserts so many accounts. */
    void commitOpening(int accounts) throws Exception {
        List<RowEdit> edits = history.next(accounts);
        system.commit(history.last(), edits);
    }

    /** Commits one transaction, and runs the source while that is unfinished. */
    void commitSlowly() throws Exception {
        List<RowEdit> edits = history.next(2);
        system.commitSlowly(history.last(), edits, () -> {
            start(CrashPoint.NEVER, true).awaitIdle();
            requireAt(history.last() - 1);
        });
    }

    /** Holds each flush back, which gives an early acknowledgement the time to reach the system. */
    void delayFlushes(Duration delay) {
        flushDelay = delay;
    }

    /** Runs the source until it is idle, and requires that the store then has every transaction, whole and once. */
    Run catchUp() {
        Run run = start(CrashPoint.NEVER, true);
        run.awaitIdle();
        requireAt(history.last());
        return run;
    }

    /** Runs the source into a crash, and requires that what the store has then is right. */
    void crash(CrashPoint point) {
        Run run = start(point, true);
        run.awaitIdle();
        if (!run.context.hasCrashed()) {
            requireAt(history.last());
            throw new AssertionError("the source never got as far as the crash, though there was something to read");
        }
        lastCrash = point;
        requireAt(stored());
    }

    boolean isBehind() {
        return stored() < history.last();
    }

    private List<Map<KitHistory.Key, Long>> states(String view) {
        // A view's first revision may follow the snapshot's commit by a moment.
        boolean isDue =
                view.equals(LATE_VIEW) || store.context().store().position().isPresent();
        return store.states(view, isDue ? system.patience() : Duration.ZERO);
    }

    private int stored() {
        return lastShown(VIEW);
    }

    private int lastShown(String view) {
        List<Map<KitHistory.Key, Long>> states = states(view);
        return states.isEmpty() ? -1 : KitHistory.lastIn(states.get(states.size() - 1));
    }

    private void requireAt(int transaction) {
        history.requireFollowed(states(VIEW), EARLY_TABLES, transaction);
    }

    /** Asks for a table that the store has not followed so far. */
    void wantLateTable() {
        store.activate(LATE_VIEW, SourceKit.TABLES);
    }

    boolean isTableWanted() {
        return !store.context().store().wanted().isEmpty();
    }

    /** Requires that a run has given the late table its snapshot and all since, or has declined if it may. */
    void requireLateTable(Run run) {
        if (isTableWanted()) {
            throw new AssertionError("the source left a table waiting in StoreState.wanted()."
                    + " Give it a snapshot, or call TableReporter.cannotSnapshot.");
        } else if (run.context.hasDeclinedSnapshot() == system.takesLateSnapshots()) {
            throw new AssertionError("the source " + (system.takesLateSnapshots() ? "declined" : "took")
                    + " a late snapshot, but SourceFixture.takesLateSnapshots() is " + system.takesLateSnapshots());
        } else if (system.takesLateSnapshots()) {
            awaitPatiently(() -> lastShown(LATE_VIEW) >= history.last());
            history.requireFollowed(states(LATE_VIEW), SourceKit.TABLES, history.last());
        }
    }

    private boolean awaitPatiently(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > system.patience().toNanos()) {
                return false;
            }
            sleep(POLL);
        }
        return true;
    }

    private static void sleep(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError("the check was interrupted", e);
        }
    }

    private Source open() {
        return system.connector().open(ConnectorContext.of(sentence -> {}, Clock.systemUTC()));
    }

    /** Starts a run that goes on until it is stopped. */
    Run follow() {
        return start(CrashPoint.NEVER, false);
    }

    /** Starts a run of a source that has already been told to stop. */
    Run followStopped() {
        Run run = new Run(CrashPoint.NEVER);
        run.source.stop();
        return run.begin(false);
    }

    private Run start(CrashPoint point, boolean untilIdle) {
        return new Run(point).begin(untilIdle);
    }

    @Override
    public void close() {
        runs.forEach(Run::abandon);
        if (store.hasContext()) {
            try (Source source = open()) {
                if (source instanceof Detachable detachable) {
                    detachable.detach(store.context().store().storeId());
                }
            }
        }
    }

    /** One life of the source, on a daemon thread so that one which never returns cannot hang the tests. */
    final class Run {
        private final Source source = open();
        private final CrashingContext context;
        private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
        private final CompletableFuture<AssertionError> earlyAcknowledgement = new CompletableFuture<>();

        private Run(CrashPoint point) {
            context = new CrashingContext(store.context(), stored(), point, source::stop, this::checkAcknowledged);
        }

        private Run begin(boolean untilIdle) {
            runs.add(this);
            Thread thread = new Thread(() -> runAndClose(untilIdle), "lockstep-kit-source");
            thread.setDaemon(true);
            thread.start();
            return this;
        }

        private void runAndClose(boolean untilIdle) {
            try {
                try (source) {
                    SourceRunner.run(source, context.asContext(), untilIdle);
                }
                ended.complete(true);
            } catch (RuntimeException | Error e) {
                ended.completeExceptionally(e);
            }
        }

        private void checkAcknowledged(int durable) {
            try {
                Thread.sleep(flushDelay.toMillis());
                int acknowledged = system.acknowledged().orElse(-1);
                if (acknowledged > durable) {
                    earlyAcknowledgement.complete(
                            new AssertionError("the source acknowledged transaction " + acknowledged + " while only "
                                    + durable + " was durable. Acknowledge after ChangeWriter.flush() has returned."));
                }
            } catch (Exception e) {
                earlyAcknowledgement.complete(new AssertionError("SourceFixture.acknowledged() threw " + e, e));
            }
        }

        /** Waits until the running source has published all that the system holds. */
        void awaitPublished() {
            await(
                    () -> !isBehind(),
                    "did not publish a transaction while it ran. Call ChangeWriter.flush() before waiting");
            requireAt(history.last());
        }

        /** Waits until the running source has brought something about. */
        void await(BooleanSupplier condition, String otherwise) {
            boolean isMet = awaitPatiently(() -> ended.isDone() || condition.getAsBoolean());
            if (ended.isDone()) {
                awaitEnd("");
                throw new AssertionError(
                        "run returned without being stopped, though the system can have more transactions");
            } else if (!isMet) {
                throw new AssertionError("in " + system.patience().toMillis() + " ms the source " + otherwise + ".");
            }
        }

        void stop() {
            source.stop();
            awaitStop();
        }

        void awaitStop() {
            awaitEnd("after stop()");
        }

        private void awaitIdle() {
            awaitEnd("with untilIdle");
        }

        private void awaitEnd(String circumstance) {
            Throwable thrown = null;
            try {
                ended.get(system.patience().toNanos(), TimeUnit.NANOSECONDS);
            } catch (TimeoutException e) {
                throw new AssertionError(
                        "run did not return within " + system.patience().toMillis() + " ms " + circumstance, e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new AssertionError("the check was interrupted", e);
            } catch (ExecutionException e) {
                thrown = e.getCause();
            }
            if (earlyAcknowledgement.isDone()) {
                throw earlyAcknowledgement.join();
            } else if (context.hasCrashed()) {
                store.context().writer().discard();
            } else if (thrown instanceof LockstepException refusal && OF_REPEATS.contains(refusal.code())) {
                throw new AssertionError(
                        "the store refused a change, so the source has sent one twice or left one out."
                                + " Start right after StoreState.position(). " + refusal.report(),
                        refusal);
            } else if (thrown != null) {
                throw new AssertionError("run threw " + thrown, thrown);
            }
        }

        /** Ends a run that a failed check has left going, as far as it can be ended. */
        private void abandon() {
            if (!ended.isDone()) {
                context.disconnect();
                source.stop();
                awaitPatiently(ended::isDone);
            }
        }
    }
}
