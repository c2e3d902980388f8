package dev.lockstep.spi.internal.source;

import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.spi.source.Source;
import java.util.Optional;

/** A source that may know its own tables and locale. For any other, the flow declares the tables. */
public interface CatalogSource extends Source {
    static Optional<Catalog> catalogOf(Source source) {
        return source instanceof CatalogSource own ? own.catalog() : Optional.empty();
    }

    Optional<Catalog> catalog();
}
