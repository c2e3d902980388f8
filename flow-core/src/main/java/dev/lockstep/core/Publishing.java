package dev.lockstep.core;

import dev.lockstep.core.internal.feed.SinkFeed;
import dev.lockstep.spi.sink.SinkConnector;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;

/** A sink that is attached. */
final class Publishing implements Attachments.Consuming {
    private final Host host;
    private final SinkFeed feed;
    private final CountDownLatch ending = new CountDownLatch(1);
    private final Worker worker;

    @SuppressWarnings("FutureReturnValueIgnored") // The error is thrown by drain.
    Publishing(Host host, SinkConnector factory) {
        this.host = host;
        feed = SinkFeed.start(host.engine(), factory, host.notices());
        feed.failure().thenRun(ending::countDown);
        worker = new Worker("lockstep-sink-end", "The sink " + factory.name(), host.notices(), () -> {
            try (feed) {
                ending.await();
                feed.drain(Duration.ofSeconds(1));
            }
        });
    }

    @Override
    public void finishSoon() {
        ending.countDown();
    }

    @Override
    public Worker worker() {
        return worker;
    }

    @Override
    public CompletionStage<Void> ended() {
        return worker.ended();
    }

    @Override
    public void close() {
        host.requireOutsideHooks();
        feed.stop();
        finishSoon();
        worker.join();
    }
}
