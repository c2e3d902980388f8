package dev.lockstep.core;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** An engine's listeners and sinks. */
final class Attachments {
    private static final Duration GRACE = Duration.ofSeconds(5);

    /** One that reads the views. */
    interface Consuming extends Attachment {
        /** Has it end once it has all that is published. */
        void finishSoon();

        Worker worker();
    }

    private final List<Consuming> all = new CopyOnWriteArrayList<>();

    Attachment add(Consuming attachment) {
        all.removeIf(earlier -> earlier.worker().hasEnded());
        all.add(attachment);
        attachment.worker().start();
        return attachment;
    }

    /** They share the time of grace. */
    void finish() {
        all.forEach(Consuming::finishSoon);
        long start = System.nanoTime();
        all.forEach(attachment -> attachment.worker().await(GRACE.minusNanos(System.nanoTime() - start)));
        all.forEach(Attachment::close);
    }
}
