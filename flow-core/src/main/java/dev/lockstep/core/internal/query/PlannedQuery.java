package dev.lockstep.core.internal.query;

import dev.lockstep.core.internal.catalog.LocalizedCatalog;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredCaveats;
import dev.lockstep.core.internal.catalog.StoredLocale;
import dev.lockstep.core.internal.catalog.activation.CaveatCheck;
import dev.lockstep.core.internal.catalog.activation.SourceLocales;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.sql.internal.QueryStatement;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** A query whose names have their meanings and whose parameters have their values. It holds no resource. */
public final class PlannedQuery {
    private final Set<QueryCatalog.Item> named = new LinkedHashSet<>();
    private final QueryStatement.Planned planned;
    private final Set<Caveat.Hazard> accepted;
    private final LongFunction<PlannedQuery> planAsOf;

    private PlannedQuery(
            QueryStatement statement,
            List<@Nullable String> arguments,
            QueryCatalog relations,
            FunctionRegistry functions) {
        Catalog catalog = new Catalog() {
            @Override
            public Optional<Relation> find(RelationName name) {
                Optional<QueryCatalog.Item> item = relations.find(name);
                item.ifPresent(named::add);
                return item.map(QueryCatalog.Item::relation);
            }

            @Override
            public List<String> names() {
                return Lists.map(
                        relations.items(), item -> item.relation().name().name());
            }
        };
        accepted = statement.accepted();
        planAsOf = version -> new PlannedQuery(statement, arguments, relations.asOf(version), functions);
        planned = QueryMeter.planning(() -> new SourceLocales(relations.catalog(), SourceAccess.NONE)
                .plan(
                        locale -> statement.plan(new LocalizedCatalog(catalog, locale), arguments, functions),
                        QueryStatement.Planned::query,
                        relations.origins(),
                        Optional.empty())
                .plan());
    }

    /** @param arguments the text of each parameter's value, or null for NULL */
    public static PlannedQuery of(
            String sql, List<@Nullable String> arguments, QueryCatalog relations, FunctionRegistry functions) {
        return new PlannedQuery(QueryStatement.parse(sql), arguments, relations, functions);
    }

    /** With NULL for each parameter, which is enough to learn all types. */
    public static PlannedQuery describing(String sql, QueryCatalog relations, FunctionRegistry functions) {
        QueryStatement statement = QueryStatement.parse(sql);
        return new PlannedQuery(statement, Collections.nCopies(statement.parameterCount(), null), relations, functions);
    }

    /** The query for a version, at which a view may have had other columns or collations than it has now. */
    PlannedQuery asOf(long version) {
        boolean differs = named.stream()
                .anyMatch(item -> item instanceof QueryCatalog.View view
                        && view.stored().descriptor().repairAfter(version).isPresent());
        return differs ? planAsOf.apply(version) : this;
    }

    public Schema schema() {
        return planned.result();
    }

    public List<Type> parameters() {
        return planned.parameters();
    }

    /** All that its SQL names, even what its plan has no use for. */
    public List<QueryCatalog.Item> named() {
        return List.copyOf(named);
    }

    public boolean namesTables() {
        return named.stream().anyMatch(QueryCatalog.Table.class::isInstance);
    }

    /** Refuses the query, as a view would be refused, if the source database could answer it differently. */
    void requireNoCaveats(StoreSnapshot snapshot) {
        List<Caveat> ofCollations = snapshot.catalog().locales().values().stream()
                .flatMap(StoredLocale::looseText)
                .toList();
        CaveatCheck.of(Lists.concat(new StoredCaveats(snapshot.folder()).read(), ofCollations))
                .check(accepted::contains, query(), name -> planOf(name, snapshot.catalog()));
    }

    /** A view's plan, by which its columns are traced to tables. A failed view whose parents are gone can no longer be planned. */
    private static Optional<PlanNode> planOf(RelationName name, StoreCatalog catalog) {
        return catalog.find(name.name(), Listing.Role.HOLDER)
                .filter(view -> name.schema() == null && !view.hasOutlivedAParent())
                .map(view -> view.query().plan());
    }

    Query query() {
        return planned.query();
    }
}
