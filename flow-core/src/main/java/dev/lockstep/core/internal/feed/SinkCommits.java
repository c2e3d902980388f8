package dev.lockstep.core.internal.feed;

import dev.lockstep.format.Position;
import dev.lockstep.spi.sink.Sink;
import java.util.Optional;
import java.util.function.Consumer;

/** A sink, and whether it holds anything that is not committed. */
final class SinkCommits {
    private final Sink sink;
    private final Runnable onCommit;
    private boolean isOpen;

    SinkCommits(Sink sink, Runnable onCommit) {
        this.sink = sink;
        this.onCommit = onCommit;
    }

    Optional<Position> position(String view) {
        return sink.position(view);
    }

    void give(Consumer<Sink> call) {
        isOpen = true;
        call.accept(sink);
    }

    void commit() {
        if (isOpen) {
            sink.commit();
            isOpen = false;
            onCommit.run();
        }
    }
}
