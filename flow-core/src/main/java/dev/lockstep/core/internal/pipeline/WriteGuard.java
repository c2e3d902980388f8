package dev.lockstep.core.internal.pipeline;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Stops all writes after one has failed, since that one may be half done. The next start recovers as from a crash. */
public final class WriteGuard {
    private @Nullable Throwable failure;

    /** Runs a write, or throws the error of an earlier one. */
    public void run(Runnable write) {
        call(() -> {
            write.run();
            return true;
        });
    }

    /** The same for a write that says whether it did anything. */
    public boolean call(BooleanSupplier write) {
        requireNoFailure();
        try {
            return write.getAsBoolean();
        } catch (RuntimeException | Error e) {
            failure = e;
            throw e;
        }
    }

    public void requireNoFailure() {
        if (failure instanceof RuntimeException earlier) {
            throw earlier;
        } else if (failure instanceof Error earlier) {
            throw earlier;
        }
    }

    public boolean hasFailed() {
        return failure != null;
    }
}
