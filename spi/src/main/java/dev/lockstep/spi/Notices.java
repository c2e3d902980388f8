package dev.lockstep.spi;

import java.util.function.Consumer;

/** Takes whole sentences for the user, at two levels. {@link #accept} takes information. No sentence may hold a secret. */
@FunctionalInterface
public interface Notices extends Consumer<String> {
    /** A consumer as notices. Unless it knows the levels itself, it gets both alike. */
    static Notices of(Consumer<String> consumer) {
        return consumer instanceof Notices notices ? notices : consumer::accept;
    }

    /** Takes news that someone may have to act on, such as an outage or a failed view. */
    default void warn(String sentence) {
        accept(sentence);
    }
}
