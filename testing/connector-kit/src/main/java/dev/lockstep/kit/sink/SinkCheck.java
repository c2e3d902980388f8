package dev.lockstep.kit.sink;

import static dev.lockstep.kit.sink.SampleViews.ITEMS;
import static dev.lockstep.kit.sink.SampleViews.LABELS;

import dev.lockstep.format.Position;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.kit.sink.SampleViews.State;
import dev.lockstep.spi.sink.Sink;
import java.util.Map;

/**
 * The rules of a sink, each with the scenario that tests it. Every scenario begins with the views' first state
 * committed.
 */
enum SinkCheck {
    COMMIT("rows and positions show together, and only at the commit") {
        @Override
        void play(SinkTrial trial, Sink sink, State first) throws Exception {
            State second = trial.views().change();
            trial.views().append(sink, first, second);
            trial.expectRows(first, "before the commit");
            sink.commit();
            trial.expectRows(second, "after the commit");
            sink.ping();
            trial.close(sink);
            finish(trial, trial.connect(second, "after a commit whose last delta had no changes"), second);
        }
    },

    CLOSE("closing drops what is not committed") {
        @Override
        void play(SinkTrial trial, Sink sink, State first) throws Exception {
            trial.views().append(sink, first, trial.views().change());
            trial.close(sink);
            resume(trial, first, "after a close without a commit");
        }
    },

    CRASH_BEFORE_COMMIT("a crash before the commit leaves nothing of it") {
        @Override
        void play(SinkTrial trial, Sink sink, State first) throws Exception {
            trial.views().append(sink, first, trial.views().change());
            trial.crash(sink);
            resume(trial, first, "after a crash before the commit");
        }
    },

    CRASH_AFTER_COMMIT("a crash after the commit loses nothing of it") {
        @Override
        void play(SinkTrial trial, Sink sink, State first) throws Exception {
            State second = trial.views().change();
            trial.views().append(sink, first, second);
            sink.commit();
            trial.crash(sink);
            resume(trial, second, "after a crash that followed the commit");
        }
    },

    REPLACE("a replacement leaves only its own rows, and only once it is committed") {
        @Override
        void play(SinkTrial trial, Sink sink, State first) throws Exception {
            State rebuilt = trial.views().rebuild();
            trial.views().replace(sink, ITEMS);
            trial.crash(sink);
            Sink next = trial.connect(first, "after a crash in a replacement");
            trial.expectRows(first, "after a crash in a replacement");
            trial.views().replace(next, ITEMS);
            next.commit();
            trial.expectRows(rebuilt, "after a replacement with other columns");
            finish(trial, next, rebuilt);

            State empty = trial.views().empty();
            SampleViews.NAMES.forEach(view -> trial.views().replace(next, view));
            next.commit();
            trial.expectRows(empty, "after a replacement with no rows");
            trial.close(next);
            trial.connect(empty, "after a replacement with no rows");
        }
    },

    ALTER("new columns and their rows show together, and the deltas after them follow") {
        @Override
        void play(SinkTrial trial, Sink sink, State first) throws Exception {
            State relaxed = trial.views().relax();
            trial.views().append(sink, first, relaxed);
            sink.commit();
            State wider = trial.views().widen();
            trial.views().append(sink, relaxed, wider);
            trial.crash(sink);
            Sink next = trial.connect(relaxed, "after a crash in a change of columns");
            trial.expectRows(relaxed, "after a crash in a change of columns");

            State later = trial.views().change();
            trial.views().append(next, relaxed, later);
            next.commit();
            trial.expectRows(later, "after a change of columns");
            trial.close(next);
            resume(trial, later, "after a change of columns");
        }
    },

    FENCE_IDLE("a newer connection fences an idle one") {
        @Override
        void play(SinkTrial trial, Sink older, State first) throws Exception {
            Sink newer = trial.connect(first, "at a second connection");
            State second = trial.views().change();
            RuntimeException refusal = refusalOf(() -> {
                trial.views().append(older, first, second);
                older.commit();
            });
            if (!(refusal instanceof LockstepException error && error.code() == ErrorCode.SINK_FENCED)) {
                throw new AssertionError(
                        "A fenced connection must throw SINK_FENCED, or its engine may connect again and fence the"
                                + " newer one. It threw " + refusal,
                        refusal);
            }
            trial.close(older);
            trial.expectRows(first, "after a fenced connection has tried to commit");
            finish(trial, newer, first);
        }
    },

    FENCE_BUSY("a newer connection fences one that has yet to commit, or waits for it") {
        @Override
        void play(SinkTrial trial, Sink older, State first) throws Exception {
            State second = trial.views().change();
            trial.views().append(older, first, second);
            Sink newer;
            try {
                newer = trial.connect(first, "while an older connection has not committed");
            } catch (LockstepException e) {
                if (e.code() != ErrorCode.SINK_UNAVAILABLE) {
                    throw e;
                }
                // The destination has one writer at a time, and the engine would try again.
                older.commit();
                resume(trial, second, "after the commit that a newer connection has waited for");
                return;
            }
            // The connection may have been cut, so any error will do.
            refusalOf(older::commit);
            trial.close(older);
            trial.expectRows(first, "after a fenced connection has tried to commit");
            finish(trial, newer, first);
        }
    },

    RETIRE("a retired view loses its position, and its name can be used again") {
        @Override
        void play(SinkTrial trial, Sink sink, State first) throws Exception {
            Map<String, Position> others = Map.of(LABELS, first.of(LABELS).position());
            sink.retire(ITEMS);
            sink.commit();
            trial.close(sink);

            Sink next = trial.connect(others, "after " + ITEMS + " was retired");
            next.retire(ITEMS);
            next.position("unknown");
            next.retire("unknown");
            next.commit();
            State successor = trial.views().rebuild();
            trial.views().replace(next, ITEMS);
            next.commit();
            trial.close(next);
            resume(trial, successor, "after a new view took a retired one's name");
        }
    },

    FAIL("a view that fails or waits for a repair keeps its rows and its position") {
        @Override
        void play(SinkTrial trial, Sink sink, State first) throws Exception {
            sink.fail(ITEMS, ErrorCode.VALUE_INVALID.error("the kit has made this up"));
            sink.repairing(LABELS, true);
            sink.commit();
            trial.close(sink);
            resume(trial, first, "after the news of a failure and of a repair");
        }
    };

    private final String rule;

    SinkCheck(String rule) {
        this.rule = rule;
    }

    String rule() {
        return rule;
    }

    void run(SinkTrial trial) throws Exception {
        State first = trial.views().start();
        play(trial, trial.load(first), first);
    }

    abstract void play(SinkTrial trial, Sink sink, State first) throws Exception;

    /** Restarts, and requires the destination to be in one state and to go on from there. */
    private static void resume(SinkTrial trial, State expected, String when) throws Exception {
        Sink sink = trial.connect(expected, when);
        trial.expectRows(expected, when);
        finish(trial, sink, expected);
    }

    /** Delivers all that follows a state. A change that an earlier step has left behind then shows twice. */
    private static void finish(SinkTrial trial, Sink sink, State from) throws Exception {
        State last = trial.views().change();
        trial.views().append(sink, from, last);
        sink.commit();
        trial.expectRows(last, "after the deltas that follow the position");
    }

    private static RuntimeException refusalOf(Runnable fencedCommit) {
        try {
            fencedCommit.run();
        } catch (RuntimeException e) {
            return e;
        }
        throw new AssertionError("An older connection must not commit once a newer one is open, but it did.");
    }
}
