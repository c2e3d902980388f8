package dev.lockstep.core.internal.control;

import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.status.Health;
import dev.lockstep.spi.source.SourceConnector;
import java.util.Optional;

/** What a command needs of the {@code FlowEngine} that carries it out. */
public interface RunningEngine {
    LiveEngine live();

    /** The catalogs of the attached sources. A flow's new tables go to the default one. */
    SourceAccess sourceAccess();

    Optional<SourceConnector> defaultConnector();

    /** Gives the empty snapshot to each new table that is fed by hand. */
    void startNewTables();

    /** It does not wait for the engine. */
    Health health();
}
