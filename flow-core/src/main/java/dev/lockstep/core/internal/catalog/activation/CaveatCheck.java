package dev.lockstep.core.internal.catalog.activation;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.catalog.StoredTable;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.sql.internal.ComparedText;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Refuses the views and queries that could differ from their source's own answers, unless they accept that. */
public final class CaveatCheck {
    private final SourceAccess sources;
    private final Set<Caveat> declared = new LinkedHashSet<>();
    private final Set<RelationName> defined = new LinkedHashSet<>();

    CaveatCheck(SourceAccess sources) {
        this.sources = sources;
    }

    public static CaveatCheck of(Collection<Caveat> known) {
        CaveatCheck caveats = new CaveatCheck(SourceAccess.NONE);
        caveats.declared.addAll(known);
        return caveats;
    }

    /**
     * Notes the caveats that a flow's CREATE TABLEs imply. They are ignored for a source that has a catalog of its own.
     */
    void declare(List<Caveat> caveats, Set<RelationName> tables) {
        if (!sources.hasCatalog(sources.declaring())) {
            declared.addAll(caveats);
            defined.addAll(tables);
        }
    }

    /** The caveats of the tables that the flow defines, or that are about to be copied from a source with a catalog. */
    Map<RelationName, List<Caveat>> learned(List<StoredTable> tables) {
        Map<RelationName, List<Caveat>> learned = new LinkedHashMap<>();
        for (StoredTable table : tables) {

            List<Caveat> own = declaredOf(table.name()).toList();
            if (sources.hasCatalog(table.source()) && table.wanted().isPresent()) {
                Catalog source = requireNonNull(sources.catalogs().get(table.source()));
                learned.put(table.name(), source.caveats(table.name()));
            } else if (!own.isEmpty() || defined.contains(table.name())) {
                learned.put(table.name(), own);
            }
        }
        return learned;
    }

    private Stream<Caveat> declaredOf(RelationName table) {
        return declared.stream().filter(caveat -> caveat.table().equals(table));
    }

    /** @param views gives the plan of a name that means a view */
    public void check(
            Predicate<Caveat.Hazard> isAccepted, Query query, Function<RelationName, Optional<PlanNode>> views) {
        if (declared.isEmpty() && sources.catalogs().isEmpty()) {
            return;
        }
        for (Relation relation : query.reads()) {
            if (views.apply(relation.name()).isEmpty()) {
                check(isAccepted, Caveat.Hazard.CASCADE, relation.name(), query.columnsRead(relation));
            }
        }
        ComparedText.in(query.plan(), views)
                .forEach((table, columns) -> check(isAccepted, Caveat.Hazard.LOOSE_TEXT, table, columns));
    }

    private void check(
            Predicate<Caveat.Hazard> isAccepted, Caveat.Hazard hazard, RelationName table, Set<String> used) {
        Stream<Caveat> all = Stream.concat(
                declaredOf(table),
                sources.catalogs().values().stream().flatMap(catalog -> catalog.caveats(table).stream()));
        for (Caveat caveat : all.filter(each -> each.hazard() == hazard && !isAccepted.test(hazard))
                .toList()) {
            Optional<String> column =
                    caveat.columns().stream().filter(used::contains).sorted().findFirst();
            if (column.isPresent() || caveat.columns().isEmpty()) {
                throw ErrorCode.VIEW_MAY_DIFFER
                        .error(caveat.cause())
                        .with(Fact.TABLE, table)
                        .with(Fact.COLUMN, column.orElse(null))
                        .with(Fact.REMEDY, hazard.acceptance());
            }
        }
    }
}
