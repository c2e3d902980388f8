package dev.lockstep.sql.internal;

import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.catalog.SourceLocale;
import dev.lockstep.format.internal.type.Enums;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Type;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Knows the enums of the relations that a view has named so far. A store keeps those relations, so the view's casts mean
 * the same at each start, whatever has become of the source's types.
 */
final class EnumTrackingCatalog implements Catalog {
    private final Catalog relations;
    private final Set<Type> types = new LinkedHashSet<>();

    EnumTrackingCatalog(Catalog relations) {
        this.relations = relations;
    }

    @Override
    public Optional<Relation> find(RelationName name) {
        Optional<Relation> found = relations.find(name);
        found.ifPresent(relation -> types.addAll(relation.schema().types()));
        return found;
    }

    @Override
    public Optional<Type> findType(RelationName name) {
        return Enums.find(types, name);
    }

    @Override
    public List<String> names() {
        return relations.names();
    }

    @Override
    public SourceLocale locale() {
        return relations.locale();
    }
}
