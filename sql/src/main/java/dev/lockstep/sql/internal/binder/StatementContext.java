package dev.lockstep.sql.internal.binder;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.sql.internal.binder.call.StatementFunctions;
import dev.lockstep.sql.internal.binder.planning.Placeholders;
import dev.lockstep.sql.internal.binder.value.QueryArguments;
import dev.lockstep.sql.internal.binder.value.StatementLocale;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** What all parts of one view share while it is bound. */
final class StatementContext {
    private static final int MAX_QUERIES = 10_000;

    final Catalog catalog;
    final QueryArguments arguments;
    final StatementLocale locale;
    final StatementFunctions functions;
    final Placeholders placeholders = new Placeholders();

    /** Gives a type as the statement's literals spell it, which differs for an enum whose labels were renamed since. */
    final UnaryOperator<Type> spelling;

    /** The name of the column of each scalar subquery. */
    final IdentityHashMap<Term, String> subqueryNames = new IdentityHashMap<>();

    /** How many terms lie around the one in hand, in its own query and those around. */
    int termDepth;

    /** How often a recursive query has been read by a step so far. */
    int recursiveReferences;

    private final IdentityHashMap<PlanNode.Aggregate, Integer> writtenGroups = new IdentityHashMap<>();

    private final Set<Location> rangesToMark;
    private int queries;

    /**
     * @param rangesToMark the locations of the FROM items that get a presence column, which is null only where an outer
     *     join has padded the row. Binding adds the items that needed one and lacked it.
     */
    private StatementContext(
            Catalog catalog,
            UnaryOperator<Type> spelling,
            StatementLocale locale,
            StatementFunctions functions,
            QueryArguments arguments,
            Set<Location> rangesToMark) {
        this.locale = locale;
        this.functions = functions;
        this.arguments = arguments;
        this.catalog = catalog;
        this.spelling = spelling;
        this.rangesToMark = rangesToMark;
    }

    /**
     * Binds a whole query. It binds it a second time if the first pass found FROM items that need a presence column.
     */
    static <T> T bindWhole(
            Catalog catalog,
            UnaryOperator<Type> spelling,
            StatementLocale locale,
            StatementFunctions functions,
            QueryArguments arguments,
            Function<StatementContext, T> binder) {
        Set<Location> rangesToMark = new HashSet<>();
        T bound = binder.apply(new StatementContext(catalog, spelling, locale, functions, arguments, rangesToMark));
        return rangesToMark.isEmpty()
                ? bound
                : binder.apply(new StatementContext(catalog, spelling, locale, functions, arguments, rangesToMark));
    }

    boolean needsMark(Scope.Range range) {
        return rangesToMark.contains(range.location());
    }

    /**
     * The presence column of a FROM item. If it has none yet, the result is a stand-in, and the query is bound again.
     */
    Expression presenceOf(Scope.Range range) {
        if (range.presence().isEmpty()) {
            rangesToMark.add(range.location());
        }
        return range.presence().orElse(Expressions.TRUE);
    }

    /** A subquery in a named window is bound at each use, so nesting those multiplies the work. */
    void countQuery(Location location) {
        location.checkLimit("subqueries", ++queries, MAX_QUERIES);
    }

    void noteWrittenGroups(PlanNode.Aggregate aggregate, int count) {
        writtenGroups.put(aggregate, count);
    }

    /** How many of an aggregate's grouping columns the query wrote. The rest depend on a primary key among them. */
    int writtenGroups(PlanNode.Aggregate aggregate) {
        return writtenGroups.getOrDefault(aggregate, aggregate.groupBy().size());
    }
}
