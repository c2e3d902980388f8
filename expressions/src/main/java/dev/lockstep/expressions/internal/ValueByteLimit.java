package dev.lockstep.expressions.internal;

import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the values that one thread's expressions make between two resets of the limit. A batch is bounded by the size
 * of its input, but a function such as {@code repeat} can make each of its rows a million times larger.
 */
public final class ValueByteLimit {
    /** A batch of shorter values is small anyway. */
    private static final int MIN_COUNTED_BYTES = 256;

    private static final ThreadLocal<@Nullable ValueByteLimit> CURRENT = new ThreadLocal<>();

    /** It is not a LockstepException, because a function would record that as the error of one row and go on. */
    private static final class LimitExceeded extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private final long limitBytes;
    private final LongFunction<RuntimeException> refusal;
    private long spentBytes;

    /** @param refusal makes the error from the bytes that were needed so far */
    public ValueByteLimit(long limitBytes, LongFunction<RuntimeException> refusal) {
        this.limitBytes = limitBytes;
        this.refusal = refusal;
    }

    public <T> T during(Supplier<T> work) {
        CURRENT.set(this);
        try {
            return work.get();
        } catch (LimitExceeded e) {
            throw refusal.apply(spentBytes);
        } finally {
            CURRENT.remove();
        }
    }

    public void renew() {
        spentBytes = 0;
    }

    static void spend(int bytes) {
        ValueByteLimit limit = bytes < MIN_COUNTED_BYTES ? null : CURRENT.get();
        if (limit != null) {
            limit.spentBytes += bytes;
            if (limit.spentBytes > limit.limitBytes) {
                throw new LimitExceeded();
            }
        }
    }
}
