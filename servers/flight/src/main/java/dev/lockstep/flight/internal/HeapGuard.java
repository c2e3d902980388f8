package dev.lockstep.flight.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.row.LargeBuffers;
import java.lang.ref.SoftReference;
import java.util.function.Function;

/**
 * Makes a query give way when the heap runs short, since the OutOfMemoryError could otherwise strike a thread of the engine.
 * It holds a reserve by a soft reference, which Java clears before it fails any allocation. The engine then has that room,
 * and each running query stops at its next check. One row can outgrow the reserve between two checks, so rows have a limit too.
 */
final class HeapGuard {
    private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();
    private static final int RESERVE_BYTES = (int) Math.min(HEAP_BYTES / 8, 64 << 20);
    private static final long MAX_BUFFER_BYTES = HEAP_BYTES / 16;

    /** Stops a query. It is not a LockstepException, which an expression kernel would store as its row's error and carry on. */
    private static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1;

        Refusal(String message) {
            super(message);
        }
    }

    private SoftReference<byte[]> reserve = new SoftReference<>(null);

    /** @param work is given a check, to run between its steps */
    <T> T during(Function<Runnable, T> work) {
        SoftReference<byte[]> held = reserve();
        Runnable check = () -> {
            if (held.get() == null) {
                throw new Refusal("the query was stopped, to leave the engine the memory that it needs");
            }
        };
        try {
            return LargeBuffers.checking(
                    bytes -> {
                        check.run();
                        if (bytes > MAX_BUFFER_BYTES) {
                            throw new Refusal(
                                    "a row of the query, with its key, needs more than a sixteenth of the heap");
                        }
                    },
                    () -> work.apply(check));
        } catch (Refusal e) {
            throw ErrorCode.MEMORY_EXHAUSTED
                    .error(String.valueOf(e.getMessage()))
                    .with(Fact.LIMIT, HEAP_BYTES + " bytes of heap");
        }
    }

    private synchronized SoftReference<byte[]> reserve() {
        if (reserve.get() == null) {
            reserve = new SoftReference<>(new byte[RESERVE_BYTES]);
        }
        return reserve;
    }
}
