package dev.lockstep.spi.internal.source;

import dev.lockstep.spi.source.ChangeWriter;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceMonitor;
import dev.lockstep.spi.source.StoreState;
import dev.lockstep.spi.source.TableReporter;

/** A {@link SourceContext} made of its four parts. */
public record SourceParts(StoreState store, ChangeWriter writer, TableReporter reporter, SourceMonitor monitor)
        implements SourceContext {}
