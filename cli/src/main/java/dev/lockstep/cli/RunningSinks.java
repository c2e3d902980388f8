package dev.lockstep.cli;

import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.feed.SinkFeed;
import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.sink.SinkConnector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The sinks of a run. One that cannot be reached keeps trying, and one that is refused ends the run. */
final class RunningSinks implements AutoCloseable {
    /** How long a run that has reached its end waits for a destination that is down. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final List<SinkFeed> feeds = new ArrayList<>();
    private final Closer closer = new Closer();

    RunningSinks(LiveEngine engine, List<SinkConnector> sinks, Console console) {
        try {
            for (SinkConnector sink : sinks) {
                SinkFeed feed = SinkFeed.start(engine, sink, console::notice);
                closer.add(feed::close);
                feeds.add(feed);
                console.onStop(feed::stop);
            }
        } catch (LockstepException e) {
            closer.closeAfter(e);
            throw e;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The error is thrown by drain.
    void onFailure(Runnable action) {
        feeds.forEach(feed -> feed.failure().thenRun(action));
    }

    /** Waits until each has all that is published, unless the user has asked to stop. */
    void drain() {
        // A closer runs every step, so that one sink's error does not cut the others short.
        try (Closer drains = new Closer()) {
            feeds.forEach(feed -> drains.add(() -> feed.drain(PATIENCE)));
        }
    }

    @Override
    public void close() {
        closer.close();
    }
}
