package dev.lockstep.core.internal.control;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A request that work should end early. It is made once, from any thread, and stays made. */
public final class Cancellation {
    private final Set<Runnable> actions = new HashSet<>();
    private volatile boolean isCancelled;

    public static LockstepException interrupted() {
        return ErrorCode.INTERRUPTED.error("the thread was interrupted");
    }

    /** Throws INTERRUPTED if this thread's flag is set, and leaves it set. */
    public static void requireNoInterrupt() {
        if (Thread.currentThread().isInterrupted()) {
            throw interrupted();
        }
    }

    public void cancel() {
        List<Runnable> due;
        synchronized (this) {
            isCancelled = true;
            due = List.copyOf(actions);
            actions.clear();
        }
        due.forEach(Runnable::run);
    }

    public boolean isCancelled() {
        return isCancelled;
    }

    /** Runs an action on cancellation, or now if that has happened. Running the result takes the action back. */
    public Runnable onCancel(Runnable action) {
        synchronized (this) {
            if (!isCancelled) {
                actions.add(action);
                return () -> forget(action);
            }
        }
        action.run();
        return () -> {};
    }

    private synchronized void forget(Runnable action) {
        actions.remove(action);
    }
}
