package dev.lockstep.sql.internal.binder;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.AggregateCall;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.sql.internal.binder.planning.ClausePlan;
import dev.lockstep.sql.internal.binder.planning.Placeholder;
import dev.lockstep.sql.internal.binder.planning.Placeholders;
import dev.lockstep.sql.internal.binder.planning.SetOperations;
import dev.lockstep.sql.internal.binder.value.BoundColumn;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.binder.value.SortTerm;
import dev.lockstep.sql.internal.syntax.QuerySyntax;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** The GROUP BY of one SELECT. Several grouping sets are a union of aggregates over the same rows. */
final class GroupByBinder {
    private final Scope scope;
    private final StatementContext context;
    private final Placeholders placeholders;
    private final boolean isWritten;

    /** The written groups, and then columns that need no mention because their table's key is there. */
    private final List<Expression> groups = new ArrayList<>();

    private final int writtenGroups;

    /** By the index of a written group, the value as it was first written. */
    private final Map<Integer, BoundValue> written = new HashMap<>();

    /** Each holds indexes of the written groups. */
    private final List<Set<Integer>> sets;

    GroupByBinder(Optional<QuerySyntax.GroupBy> groupBy, SelectList outputs, TermBinder results) {
        this.scope = results.scope();
        this.context = results.queries().context();
        this.placeholders = context.placeholders;
        this.isWritten = groupBy.isPresent();
        TermBinder terms = results.in(Clause.plain("GROUP BY").withSets());
        IdentityHashMap<Term, Integer> indexes = new IdentityHashMap<>();
        Function<Term, Integer> bind = term -> add(outputs.groupKey(term).orElseGet(() -> terms.bind(term)));
        List<Set<Integer>> all = Lists.map(
                groupBy.map(QuerySyntax.GroupBy::sets).orElse(List.of(List.of())),
                set -> new TreeSet<>(Lists.map(set, term -> indexes.computeIfAbsent(term, bind))));
        this.sets = groupBy.filter(QuerySyntax.GroupBy::distinctSets).isPresent()
                ? all.stream().distinct().toList()
                : all;
        this.writtenGroups = groups.size();
    }

    private int add(BoundValue group) {
        if (hasAggregates(List.of(group.expression()))) {
            throw group.location().invalid("an aggregate is not allowed in GROUP BY");
        } else if (!placeholders
                .find(Placeholder.Windowed.class, List.of(group.expression()))
                .isEmpty()) {
            throw group.location().invalid("a window function is not allowed in GROUP BY");
        }
        int index = Lists.indexIn(groups, SortTerm.comparable(group, "group"));
        written.putIfAbsent(index, group);
        return index;
    }

    /**
     * The collation under which a column is grouped. If its table's whole key is grouped too, that already tells the
     * rows apart.
     */
    private TextOrder collationOf(int group) {
        BoundValue value = written.get(group);
        return value == null || (!value.collation().isExplicit() && dependsOnGroupedKey(value.expression()))
                ? TextOrder.CODE_POINT
                : value.equality();
    }

    boolean isNeededBy(List<Expression> terms) {
        return isWritten || hasAggregates(terms);
    }

    private boolean hasAggregates(List<Expression> terms) {
        return !placeholders.outermost(terms, this::isOfGroup).isEmpty();
    }

    private boolean isOfGroup(Expression term) {
        Placeholder meaning = placeholders.meaningOf(term);
        return meaning instanceof Placeholder.Aggregated || meaning instanceof Placeholder.GroupingBits;
    }

    /**
     * The plan of the groups.
     *
     * @param needs all that will be computed from them
     * @param order that of the rows, which an aggregate that collects them keeps
     */
    ClausePlan apply(ClausePlan rows, List<BoundValue> needs, List<SortTerm> order) {
        needs.forEach(this::admit);
        List<Expression> terms = Lists.map(needs, BoundValue::expression);
        Map<Expression, Placeholder.Aggregated> aggregates = placeholders.find(Placeholder.Aggregated.class, terms);
        Map<Expression, Placeholder.GroupingBits> bits = placeholders.find(Placeholder.GroupingBits.class, terms);
        if (!aggregates.isEmpty() && PlanNode.Feedback.isReadBy(rows.plan())) {
            throw rows.location().invalid("a recursive query cannot aggregate its own rows");
        }
        List<Expression> inputs = new ArrayList<>(groups);
        List<AggregateCall> calls = Lists.map(
                List.copyOf(aggregates.values()),
                aggregate -> aggregate
                        .call()
                        .renumber(input ->
                                Lists.indexIn(inputs, aggregate.inputs().get(input)))
                        .thenBy(() -> Lists.map(order, sort -> sort.on(Lists.indexIn(inputs, sort.value())))));
        PlanNode input = rows.project(inputs);
        List<PlanNode> branches = Lists.map(sets, set -> aggregate(input, set, calls, bits.values()));
        ClausePlan grouped = rows.next(
                branches.size() == 1
                        ? branches.get(0)
                        : new PlanNode.UnionAll(branches, branches.get(0).types()));
        List<Expression> results = Stream.of(groups, aggregates.keySet(), bits.keySet())
                .flatMap(Collection::stream)
                .toList();
        Lists.range(0, results.size()).forEach(column -> grouped.know(results.get(column), column));
        return grouped;
    }

    /** The groups, with nulls for those that a set lacks, then the calls, then the GROUPING values. */
    private PlanNode aggregate(
            PlanNode input, Set<Integer> set, List<AggregateCall> calls, Collection<Placeholder.GroupingBits> bits) {
        List<Integer> groupBy = Lists.concat(List.copyOf(set), Lists.range(writtenGroups, groups.size()));
        PlanNode.Aggregate aggregate = new PlanNode.Aggregate(
                input, groupBy, calls, SetOperations.byPlace(Lists.map(groupBy, this::collationOf)));
        context.noteWrittenGroups(aggregate, set.size());
        if (sets.size() == 1 && bits.isEmpty()) {
            return aggregate;
        }
        List<Expression> results = Expressions.references(aggregate.types());
        List<Expression> columns = new ArrayList<>();
        for (int group = 0; group < groups.size(); group++) {
            columns.add(
                    groupBy.contains(group)
                            ? results.get(groupBy.indexOf(group))
                            : Expression.Literal.of(null, groups.get(group).type()));
        }
        columns.addAll(results.subList(groupBy.size(), results.size()));
        for (Placeholder.GroupingBits call : bits) {
            long value = call.inputs().stream()
                    .mapToLong(group -> set.contains(groups.indexOf(group)) ? 0 : 1)
                    .reduce(0, (high, low) -> 2 * high + low);
            columns.add(Expression.Literal.of(value, Type.INTEGER));
        }
        return new PlanNode.Project(aggregate, columns);
    }

    /** Checks that a value is the same for all rows of a group. */
    private void admit(BoundValue value) {
        List<Expression> listed = groups.subList(0, writtenGroups).stream().toList();
        for (Expression part : placeholders.outermost(
                List.of(value.expression()),
                each -> listed.contains(each) || isOfGroup(each) || each instanceof Expression.ColumnRef)) {
            if (placeholders.meaningOf(part) instanceof Placeholder.GroupingBits bits
                    && !listed.containsAll(bits.inputs())) {
                throw value.location().invalid("the arguments of GROUPING must be in GROUP BY");
            } else if (part instanceof Expression.ColumnRef column && !listed.contains(column)) {
                BoundColumn field = fieldOf(column)
                        .orElseThrow(() ->
                                value.location().invalid("a whole row must be in an aggregate, or its key in GROUP BY"))
                        .at(value.location());
                if (!dependsOnGroupedKey(column)) {
                    throw value.location()
                            .invalid("column \"" + field.name() + "\" must appear in GROUP BY or in an aggregate")
                            .with(Fact.COLUMN, field.name());
                }
                Lists.indexIn(groups, field.read().expression());
            }
        }
    }

    private Optional<BoundColumn> fieldOf(Expression.ColumnRef column) {
        return Stream.concat(scope.ranges().stream().flatMap(range -> range.fields().stream()), scope.fields().stream())
                .filter(field -> Expressions.columns(field.value().expression()).get(column.index()))
                .findFirst();
    }

    private boolean dependsOnGroupedKey(Expression column) {
        return scope.ranges().stream()
                .filter(range -> !range.key().isEmpty()
                        && sets.stream().allMatch(set -> set.containsAll(Lists.map(range.key(), groups::indexOf))))
                .flatMap(range -> range.fields().stream())
                .anyMatch(field -> field.value().expression().equals(column));
    }
}
