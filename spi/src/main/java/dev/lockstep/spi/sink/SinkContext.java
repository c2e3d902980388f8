package dev.lockstep.spi.sink;

import dev.lockstep.spi.Notices;
import java.util.UUID;
import java.util.function.Consumer;

/** What the engine gives one connection of a sink. */
public final class SinkContext {
    private final UUID storeId;
    private final Notices notices;
    private final Consumer<Runnable> aborts;

    /**
     * The engine makes it, and so may a test.
     *
     * @param notices takes what is given to {@link #notice}
     * @param aborts takes what is given to {@link #onAbort}
     */
    public SinkContext(UUID storeId, Consumer<String> notices, Consumer<Runnable> aborts) {
        this.storeId = storeId;
        this.notices = Notices.of(notices);
        this.aborts = aborts;
    }

    /** The identity of the engine's store. A sink that records it can refuse a destination that another store writes. */
    public UUID storeId() {
        return storeId;
    }

    /** Tells the operator of something that is no error, in one sentence. */
    public void notice(String sentence) {
        notices.accept(sentence);
    }

    /** The same channel as an object that can be passed on, and that also takes warnings. */
    public Notices notices() {
        return notices;
    }

    /**
     * Says how to cut the connection, as by closing its socket, so that an engine that stops need not wait for a destination
     * that is silent. Another thread runs the action, perhaps after {@link Sink#close}, and a call that is blocked must then
     * fail soon. Each action replaces the one before.
     */
    public void onAbort(Runnable action) {
        aborts.accept(action);
    }
}
