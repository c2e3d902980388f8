package dev.lockstep.spi.internal.source;

import dev.lockstep.spi.ConnectorContext;
import dev.lockstep.spi.source.SourceConnector;
import java.util.function.Consumer;

/** To be deleted: use the public SourceConnector. */
@FunctionalInterface
public interface SourceFactory extends SourceConnector {
    Source open(Consumer<String> notices);

    @Override
    default Source open(ConnectorContext context) {
        return open(context.notices());
    }
}
