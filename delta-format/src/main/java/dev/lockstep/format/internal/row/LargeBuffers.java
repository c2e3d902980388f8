package dev.lockstep.format.internal.row;

import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets a thread veto a {@link ByteSink}'s allocation of a large array before it is attempted. A small allocation costs
 * only one comparison.
 */
public final class LargeBuffers {
    private static final int MIN_BYTES = 64 << 10;
    private static final ThreadLocal<@Nullable IntConsumer> CHECK = new ThreadLocal<>();

    private LargeBuffers() {}

    /** @param check is given the bytes that a buffer must hold, and throws to refuse them */
    public static <T> T checking(IntConsumer check, Supplier<T> work) {
        CHECK.set(check);
        try {
            return work.get();
        } finally {
            CHECK.remove();
        }
    }

    static void request(int bytes) {
        IntConsumer check = bytes < MIN_BYTES ? null : CHECK.get();
        if (check != null) {
            check.accept(bytes);
        }
    }
}
