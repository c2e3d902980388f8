package dev.lockstep.core.status;

import dev.lockstep.spi.source.SourceMonitor;
import java.time.Instant;
import java.util.Optional;

/**
 * How a source's connection stands.
 *
 * @param isUp whether its changes can be read
 * @param lastContact absent until the source has answered in this run
 * @param problem why it is down, if it has said
 * @param backlog how much it holds that the store has not read yet, if it can tell
 */
public record SourceHealth(
        boolean isUp,
        Optional<Instant> lastContact,
        Optional<String> problem,
        Optional<SourceMonitor.Backlog> backlog) {}
