package dev.lockstep.core.internal.catalog.activation;

import dev.lockstep.core.internal.catalog.Generation;
import dev.lockstep.core.internal.catalog.InputBinding;
import dev.lockstep.core.internal.catalog.LocalizedCatalog;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.catalog.ViewInputs;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.ViewDescriptor;
import dev.lockstep.sql.internal.ViewStatement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Plans a new identity of a view, in a catalog that is being changed, and binds it to its tables and its parents. */
record ViewPlanner(
        Supplier<StoreCatalog> catalog,
        ActivationContext store,
        LatestViews latest,
        TableRequests tables,
        SourceLocales locales,
        CaveatCheck caveats) {
    /** @param parents gives the view of a name that the new one is to read. It may start views, and so change the catalog. */
    StoredView plan(ViewStatement statement, Function<String, StoredView> parents) {
        Optional<StoredView> former = latest.of(statement.name());
        Map<RelationName, Relation> meanings = new LinkedHashMap<>();
        FormerSpelling spelling =
                new FormerSpelling(former.filter(view -> view.statement().sameAs(statement)), tables);
        Catalog relations = new Catalog() {
            @Override
            public Optional<Relation> find(RelationName name) {
                Optional<Relation> meaning = latest.of(name).isPresent()
                        ? Optional.of(parents.apply(name.name()).relation())
                        : tables.names().find(name, former).map(spelling::known);
                meaning.ifPresent(relation -> meanings.put(name, relation));
                return meaning;
            }

            @Override
            public List<String> names() {
                return Stream.concat(
                                catalog.get().liveViews().stream().map(StoredView::name),
                                tables.names().all())
                        .toList();
            }
        };
        // A view that restarts while its function is absent waits for it, and does not refuse the whole activation.
        FunctionRegistry functions = store.functions()
                .orElse(FunctionRegistry.declaredOnly(
                        former.map(view -> view.generation().functions()).orElse(List.of())));
        SourceLocales.Planned<Query> planned = locales.plan(
                locale -> statement.plan(new LocalizedCatalog(relations, locale), functions, spelling.enums()),
                Function.identity(),
                new LatestOrigins(spelling),
                Optional.empty());
        Query query = planned.plan();
        query.lookups().stream()
                .filter(table -> latest.of(table.name()).isPresent())
                .findFirst()
                .ifPresent(view -> {
                    throw ErrorCode.SQL_UNSUPPORTED.error("a Java operator looks up only tables, and " + view.name()
                            + " is a view; join it to the operator's input instead");
                });
        caveats.check(
                statement::accepts,
                query,
                name -> latest.of(name).map(parent -> parent.query().plan()));
        Map<RelationName, InputBinding> bindings = new LinkedHashMap<>();
        for (Relation relation : query.reads()) {
            bindings.put(
                    relation.name(),
                    latest.of(relation.name())
                            .<InputBinding>map(parent -> new InputBinding.Parent(parent.identity()))
                            .orElseGet(() -> spelling.claim(relation, query.columnsRead(relation))));
        }
        ViewDescriptor descriptor =
                new ViewDescriptor(statement.name(), store.newIdentity(), query.schema(), ViewDescriptor.NO_BASIS);
        Generation first = Generation.first(
                        catalog.get().nextOwner(), statement.sql(), planned.locale(), query.locale())
                .reading(new ViewInputs(meanings, bindings, spelling.enums()))
                .calling(query.functions())
                .checkedAgainst(store.functions());
        return new StoredView(Listing.of(descriptor), Optional.empty(), List.of(first));
    }

    /** A view that starts now reads the latest view of each name. */
    private final class LatestOrigins implements SourceLocales.Origins {
        private final FormerSpelling spelling;

        LatestOrigins(FormerSpelling spelling) {
            this.spelling = spelling;
        }

        @Override
        public Map<String, Collation> collations(
                RelationName table, Function<RelationName, Map<String, Collation>> stored) {
            return spelling.byKnownName(table, stored.apply(table));
        }

        @Override
        public Optional<StoredView> view(RelationName relation) {
            return latest.of(relation);
        }

        @Override
        public Stream<String> sources(RelationName relation) {
            return latest.of(relation)
                    .map(view -> tables.applyTo(catalog.get()).sourcesOf(view))
                    .orElseGet(() -> Stream.of(tables.names().sourceOf(relation)));
        }
    }
}
