package dev.lockstep.sql.internal;

import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.catalog.SourceLocale;
import dev.lockstep.format.internal.type.Enums;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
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
    private final EnumSpellings spellings;
    private final Set<Type> types = new LinkedHashSet<>();

    EnumTrackingCatalog(Catalog relations, EnumSpellings spellings) {
        this.relations = relations;
        this.spellings = spellings;
    }

    @Override
    public Optional<Relation> find(RelationName name) {
        Optional<Relation> found = relations.find(name);
        found.ifPresent(relation -> types.addAll(relation.schema().types()));
        return found;
    }

    @Override
    public Optional<Type> findType(RelationName name) {
        List<Type> scalars = types.stream().map(Type::scalar).toList();
        List<Type> written = Lists.map(scalars, spellings::of);
        return Enums.find(scalars, name)
                .or(() -> Enums.find(written, name).map(found -> scalars.get(written.indexOf(found))));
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
