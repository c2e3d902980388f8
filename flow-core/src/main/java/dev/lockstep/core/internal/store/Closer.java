package dev.lockstep.core.internal.store;

import java.util.ArrayDeque;
import java.util.Deque;

/** Closes things last to first, and all of them even if some fail. */
public final class Closer implements AutoCloseable {
    private final Deque<Runnable> steps = new ArrayDeque<>();

    public void add(Runnable close) {
        steps.push(close);
    }

    public boolean isClosed() {
        return steps.isEmpty();
    }

    @Override
    public void close() {
        while (!steps.isEmpty()) {
            try {
                steps.pop().run();
            } catch (RuntimeException | Error e) {
                closeAfter(e);
                throw e;
            }
        }
    }

    /** As {@link #close}, during a failure. Errors in closing are added to it as suppressed. */
    public void closeAfter(Throwable failure) {
        while (!steps.isEmpty()) {
            try {
                steps.pop().run();
            } catch (RuntimeException | Error e) {
                if (!e.equals(failure)) {
                    failure.addSuppressed(e);
                }
            }
        }
    }
}
