package dev.lockstep.database.internal;

import java.time.Duration;

/** A moment on the monotonic clock. */
public record Deadline(long nanos) {
    public static Deadline after(Duration duration) {
        return new Deadline(System.nanoTime() + duration.toNanos());
    }

    /** The time until it passes, which is negative after that. */
    public Duration left() {
        return Duration.ofNanos(nanos - System.nanoTime());
    }

    public boolean hasPassed() {
        return System.nanoTime() - nanos >= 0;
    }
}
