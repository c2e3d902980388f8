package dev.lockstep.core.internal;

import dev.lockstep.revisions.internal.Doorbell;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Wakes the readers in the engine's own process, which therefore need not watch its files. */
public final class Chime {
    private long rings;

    public synchronized void ring() {
        rings++;
        notifyAll();
    }

    private synchronized long awaitAfter(long heard, long nanos) throws InterruptedException {
        long start = System.nanoTime();
        for (long left = nanos; rings == heard && left > 0; left = nanos - (System.nanoTime() - start)) {
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
        return rings;
    }

    public Doorbell doorbell() {
        return new Doorbell() {
            private long heard = -1;

            @Override
            public void await(List<Path> folders, long nanos) throws InterruptedException {
                heard = awaitAfter(heard, nanos);
            }

            @Override
            public void close() {
                ring();
            }
        };
    }
}
