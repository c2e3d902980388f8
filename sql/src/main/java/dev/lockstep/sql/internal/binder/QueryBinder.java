package dev.lockstep.sql.internal.binder;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.sql.internal.binder.planning.Placeholders;
import dev.lockstep.sql.internal.binder.planning.PlanLimits;
import dev.lockstep.sql.internal.binder.planning.SetOperations;
import dev.lockstep.sql.internal.binder.value.BoundQuery;
import dev.lockstep.sql.internal.binder.value.StatementLocale;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.QuerySyntax;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Binds whole queries, under the WITH definitions and the queries around them.
 *
 * @param definitions each gives its query to a place that reads it
 */
record QueryBinder(
        StatementContext context,
        Map<String, Function<Location, BoundQuery>> definitions,
        @Nullable OuterScope enclosing) {
    BoundQuery bind(QuerySyntax query) {
        context.countQuery(query.location());
        BoundQuery bound;
        if (query instanceof QuerySyntax.With with) {
            bound = under(with).bind(with.body());
        } else if (query instanceof QuerySyntax.Combined combined) {
            bound = bind(combined.first());
            for (QuerySyntax.Branch branch : combined.branches()) {
                bound = SetOperations.combine(bound, branch, bind(branch.query()));
            }
            bound = combined.branches().isEmpty() ? bound : SetOperations.inBranchOrder(bound);
        } else if (query instanceof QuerySyntax.Values values) {
            bound = ValuesBinder.bind(values, this);
        } else if (query instanceof QuerySyntax.Ordered ordered) {
            bound = ordered.body() instanceof QuerySyntax.Select select
                    ? SelectBinder.bind(select, ordered.tail(), this)
                    : SelectBinder.sort(ordered, this);
        } else {
            bound = SelectBinder.bind((QuerySyntax.Select) query, QuerySyntax.Tail.NONE, this);
        }
        PlanLimits.checked(bound.input(), query.location());
        return bound;
    }

    QueryBinder within(@Nullable OuterScope newEnclosing) {
        return new QueryBinder(context, definitions, newEnclosing);
    }

    QueryBinder under(QuerySyntax.With with) {
        QueryBinder inner = with.recursive() ? foreseeing(with) : this;
        Set<String> names = new HashSet<>();
        for (QuerySyntax.Definition definition : with.definitions()) {
            Name name = definition.name();
            if (!names.add(name.text())) {
                throw name.location().error(ErrorCode.SQL_AMBIGUOUS_NAME, "WITH defines " + name + " twice");
            }
            BoundQuery written =
                    with.recursive() ? RecursionBinder.bind(definition, inner) : inner.bind(definition.query());
            BoundQuery query = written.projected().renamed(definition.columns());
            if (PlanNode.Feedback.isReadBy(query.input())) {
                throw name.location().unsupported("reading a recursive query in a WITH inside it");
            }
            inner = inner.defining(name, location -> query);
        }
        return inner;
    }

    /** Under RECURSIVE, a name means its query even before that is defined, and hides any table of that name. */
    private QueryBinder foreseeing(QuerySyntax.With with) {
        Map<String, Function<Location, BoundQuery>> more = new HashMap<>(definitions);
        for (QuerySyntax.Definition definition : with.definitions()) {
            more.put(definition.name().text(), location -> {
                throw location.unsupported("reading " + definition.name() + " before WITH RECURSIVE defines it");
            });
        }
        return new QueryBinder(context, more, enclosing);
    }

    QueryBinder defining(Name name, Function<Location, BoundQuery> query) {
        Map<String, Function<Location, BoundQuery>> more = new HashMap<>(definitions);
        more.put(name.text(), query);
        return new QueryBinder(context, more, enclosing);
    }

    Optional<BoundQuery> definition(RelationName name, Location location) {
        return Optional.ofNullable(name.schema() == null ? definitions.get(name.name()) : null)
                .map(query -> query.apply(location));
    }

    Relation relation(RelationName name, Location location) {
        try {
            return context.catalog.find(name).orElseThrow(() -> {
                List<String> known = Lists.concat(List.copyOf(definitions.keySet()), context.catalog.names());
                return location.unknown("no table or view is named \"" + name + "\"", name.name(), known)
                        .with(Fact.TABLE, name);
            });
        } catch (LockstepException e) {
            throw e.code().facts().contains(Fact.POSITION) ? location.locate(e) : e;
        }
    }

    StatementLocale locale() {
        return context.locale;
    }

    Placeholders placeholders() {
        return context.placeholders;
    }

    /** A binder for a clause that reads no row of its own. */
    TermBinder terms(String clause) {
        return new TermBinder(this, Scope.EMPTY, Clause.plain(clause));
    }
}
