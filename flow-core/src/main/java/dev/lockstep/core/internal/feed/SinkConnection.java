package dev.lockstep.core.internal.feed;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.Position;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.sink.Sink;
import dev.lockstep.spi.sink.SinkConnector;
import dev.lockstep.spi.sink.SinkContext;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An open sink, and whether it holds anything that is not committed. Every call of a sink goes through here, so that what a
 * user's sink throws becomes a catalogued error that names it, and is not reported as a bug in the engine.
 */
final class SinkConnection implements AutoCloseable {
    private final Sink sink;
    private final Runnable onCommit;
    private boolean hasUncommitted;

    SinkConnection(SinkConnector connector, SinkContext context, Runnable onCommit) {
        this.sink = call(null, () -> requireNonNull(connector.open(context), "open gave null"));
        this.onCommit = onCommit;
    }

    Optional<Position> position(String view) {
        return call(view, () -> requireNonNull(sink.position(view), "position gave null"));
    }

    /** Gives the sink something of one view, for the next commit. */
    void give(String view, Consumer<Sink> write) {
        hasUncommitted = true;
        run(view, () -> write.accept(sink));
    }

    void commit() {
        if (hasUncommitted) {
            run(null, sink::commit);
            hasUncommitted = false;
            onCommit.run();
        }
    }

    void ping() {
        run(null, sink::ping);
    }

    @Override
    public void close() {
        run(null, sink::close);
    }

    private static void run(@Nullable String view, Runnable action) {
        call(view, () -> {
            action.run();
            return true;
        });
    }

    private static <T> T call(@Nullable String view, Supplier<T> action) {
        try {
            return action.get();
        } catch (LockstepException e) {
            throw e.code() == ErrorCode.SINK_VIEW_FAILED ? e.with(Fact.VIEW, view) : e;
        } catch (OutOfMemoryError e) {
            throw e;
        } catch (Throwable e) {
            // A sink in another JVM language can throw a checked exception too.
            throw ErrorCode.SINK_FAILED.error("the sink threw " + e, e).with(Fact.VIEW, view);
        }
    }
}
