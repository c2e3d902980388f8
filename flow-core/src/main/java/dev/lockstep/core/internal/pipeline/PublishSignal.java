package dev.lockstep.core.internal.pipeline;

import dev.lockstep.revisions.internal.PublishWatch;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Wakes the readers in the engine's own process whenever there may be a new revision, so that they need not watch its
 * files.
 */
public final class PublishSignal {
    private long signals;

    public synchronized void signal() {
        signals++;
        notifyAll();
    }

    private synchronized long awaitAfter(long seen, long nanos) throws InterruptedException {
        long start = System.nanoTime();
        for (long left = nanos; signals == seen && left > 0; left = nanos - (System.nanoTime() - start)) {
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
        return signals;
    }

    public PublishWatch publishWatch() {
        return new PublishWatch() {
            private long seen = -1;

            @Override
            public void await(List<Path> folders, long nanos) throws InterruptedException {
                seen = awaitAfter(seen, nanos);
            }

            @Override
            public void close() {
                signal();
            }
        };
    }
}
