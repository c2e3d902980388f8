package dev.lockstep.core.internal.command;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Repeats a read that a rebuild has overtaken. A caller who names a view, and no identity, wants whichever has the name. */
public final class ReadRetry {
    /** The catalog and the list of views change one after the other, and after a crash they differ until the next start. */
    private static final int ATTEMPTS = 8;

    private static final Duration FIRST_PAUSE = Duration.ofMillis(5);

    private ReadRetry() {}

    public static <T> T acrossRebuilds(Supplier<T> read) {
        for (int attempt = 1; ; attempt++) {
            try {
                return read.get();
            } catch (LockstepException e) {
                if (e.code() != ErrorCode.VIEW_RESET || attempt == ATTEMPTS) {
                    throw e;
                }
                LockSupport.parkNanos(FIRST_PAUSE.toNanos() << (attempt - 1));
            }
        }
    }
}
