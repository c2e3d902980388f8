package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.catalog.SourceLocale;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import java.util.List;
import java.util.Optional;

/** The relations of a catalog, in a locale that is chosen for one statement. */
public record LocalizedCatalog(Catalog relations, SourceLocale locale) implements Catalog {
    @Override
    public Optional<Relation> find(RelationName name) {
        return relations.find(name);
    }

    @Override
    public List<String> names() {
        return relations.names();
    }
}
