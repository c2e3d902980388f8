package dev.lockstep.spi.internal.source;

import dev.lockstep.format.SourceConnector;
import java.util.function.Consumer;

/** What every {@link SourceConnector} is. */
@FunctionalInterface
public interface SourceFactory extends SourceConnector {
    /** {@code notices} takes sentences for the user. */
    Source open(Consumer<String> notices);
}
