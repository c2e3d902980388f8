package dev.lockstep.spi.internal.source;

import dev.lockstep.spi.source.SourceContext;

/** To be deleted: use the public Source. Override one of the two run methods. */
public interface Source extends CatalogSource {
    default void run(Ingest ingest, boolean untilIdle) {
        SourceRunner.run(this, ingest, untilIdle);
    }

    @Override
    default void run(SourceContext context, boolean untilIdle) {
        run(Ingest.of(context), untilIdle);
    }
}
