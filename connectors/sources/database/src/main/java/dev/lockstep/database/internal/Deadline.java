package dev.lockstep.database.internal;

import java.time.Duration;

/** A moment on the monotonic clock. */
public record Deadline(long nanos) {
    public static Deadline after(Duration duration) {
        return new Deadline(System.nanoTime() + duration.toNanos());
    }

    public boolean hasPassed() {
        return System.nanoTime() - nanos >= 0;
    }
}
