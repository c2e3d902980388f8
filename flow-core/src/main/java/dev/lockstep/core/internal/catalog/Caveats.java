package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.Caveat;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.operators.internal.plan.Plan;
import dev.lockstep.operators.internal.plan.Query;
import dev.lockstep.sql.internal.ComparedText;
import dev.lockstep.sql.internal.ViewStatement;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Refuses the views that could differ from their source's own answers, unless they accept that. */
final class Caveats {
    private final SourceAccess sources;
    private final Set<Caveat> declared = new LinkedHashSet<>();

    Caveats(SourceAccess sources) {
        this.sources = sources;
    }

    /** A source that has a catalog knows better than the flow. */
    void declare(List<Caveat> caveats) {
        if (!sources.catalogs().containsKey(sources.declaring())) {
            declared.addAll(caveats);
        }
    }

    /** @param views gives the plan of a name that means a view */
    void check(ViewStatement statement, Query query, Function<RelationName, Optional<Plan>> views) {
        if (declared.isEmpty() && sources.catalogs().isEmpty()) {
            return;
        }
        for (Relation relation : query.reads()) {
            if (views.apply(relation.name()).isEmpty()) {
                check(statement, Caveat.Hazard.CASCADE, relation.name(), query.columnsRead(relation));
            }
        }
        ComparedText.in(query.plan(), views)
                .forEach((table, columns) -> check(statement, Caveat.Hazard.LOOSE_TEXT, table, columns));
    }

    private void check(ViewStatement statement, Caveat.Hazard hazard, RelationName table, Set<String> used) {
        Stream<Caveat> all = Stream.concat(
                declared.stream().filter(caveat -> caveat.table().equals(table)),
                sources.catalogs().values().stream().flatMap(catalog -> catalog.caveats(table).stream()));
        for (Caveat caveat : all.filter(each -> each.hazard() == hazard && !statement.accepts(hazard))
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
