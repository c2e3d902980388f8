package dev.lockstep.spi;

import java.time.Clock;
import java.util.function.Consumer;

/** What the engine gives a source or a sink as it opens it. Any thread may use it. */
public final class ConnectorContext {
    private final Notices notices;
    private final Clock clock;

    private ConnectorContext(Notices notices, Clock clock) {
        this.notices = notices;
        this.clock = clock;
    }

    /** A context that passes its notices to {@code notices}. The engine makes one; a test may too. */
    public static ConnectorContext of(Consumer<String> notices, Clock clock) {
        return new ConnectorContext(Notices.of(notices), clock);
    }

    /** Tells the user something in a whole sentence, such as how far a snapshot has got. It must hold no secret. */
    public void notice(String sentence) {
        notices.accept(sentence);
    }

    /** The same channel as an object that can be passed on, and that also takes warnings. */
    public Notices notices() {
        return notices;
    }

    /** The engine's clock, which a test may have replaced. */
    public Clock clock() {
        return clock;
    }
}
