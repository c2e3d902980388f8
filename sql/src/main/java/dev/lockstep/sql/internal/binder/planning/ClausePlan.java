package dev.lockstep.sql.internal.binder.planning;

import static java.util.Objects.requireNonNull;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.ClockRelation;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.SortKey;
import dev.lockstep.sql.internal.binder.value.SortTerm;
import dev.lockstep.sql.internal.correlation.Apply;
import dev.lockstep.sql.internal.syntax.Location;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The plan of a query as it stands between two clauses. Terms are bound over the FROM clause, and this class places
 * them: it restates them over its own plan, and adds the operators that their placeholders need. It only ever adds
 * columns at the end, so placed terms stay valid.
 */
public final class ClausePlan {
    private final Placeholders placeholders;
    private final Location location;
    private final UnaryOperator<Expression> fromColumn;

    /** The terms that the plan has values for. */
    private final Map<Expression, Expression> known = new HashMap<>();

    /** The subquery values that were computed only for rows that pass a guard, by the subquery and that guard. */
    private final Map<List<Expression>, Expression> guarded = new HashMap<>();

    private final OperandGuards guards = new OperandGuards();
    private PlanNode plan;

    /**
     * An earlier plan that has at least these rows. Correlated subqueries take their outer values from it, so that no
     * subquery's plan contains an earlier one's.
     */
    private PlanNode callers;

    /**
     * As {@link #callers}, for a subquery that can fail. It lacks the rows that an earlier clause has dropped, which
     * must raise no error.
     */
    private PlanNode survivors;

    public ClausePlan(PlanNode plan, Placeholders placeholders, Location location) {
        this(plan, placeholders, location, UnaryOperator.identity());
    }

    /** @param fromColumn what a column of the FROM clause is here, unless it is known as a term */
    public ClausePlan(
            PlanNode plan, Placeholders placeholders, Location location, UnaryOperator<Expression> fromColumn) {
        this.plan = plan;
        this.callers = plan;
        this.survivors = plan;
        this.placeholders = placeholders;
        this.location = location;
        this.fromColumn = fromColumn;
    }

    /** The plan after grouping or DISTINCT, which has only the terms that it is told of. */
    public ClausePlan next(PlanNode grouped) {
        return new ClausePlan(grouped, placeholders, location, column -> {
            throw new IllegalStateException("a column is not grouped: " + column);
        });
    }

    public PlanNode plan() {
        return plan;
    }

    public Placeholders placeholders() {
        return placeholders;
    }

    public Location location() {
        return location;
    }

    /** Goes on with a plan that has the same columns, and perhaps more. */
    public void extend(PlanNode newPlan) {
        plan = PlanLimits.checked(newPlan, location);
    }

    /** The same, for a plan whose rows differ much from those before. */
    public void replaceRows(PlanNode newPlan) {
        extend(newPlan);
        callers = plan;
        survivors = plan;
    }

    public void know(Expression term, int column) {
        if (!(term instanceof Expression.Literal)) {
            known.put(term, new Expression.ColumnRef(column, term.type()));
        }
    }

    boolean knows(Expression term) {
        return known.containsKey(term);
    }

    public PlanNode project(List<Expression> terms) {
        List<Expression> values = place(terms);
        return new PlanNode.Project(plan, values);
    }

    /** The columns that hold some terms. */
    public List<Integer> columnsFor(List<Expression> terms) {
        return columnsOf(place(terms));
    }

    /** The same for values that are placed. */
    public List<Integer> columnsOf(List<Expression> values) {
        List<Expression> columns = new ArrayList<>(Expressions.references(plan.types()));
        int width = columns.size();
        List<Integer> indexes = Lists.map(
                values,
                value -> value instanceof Expression.ColumnRef column ? column.index() : Lists.indexIn(columns, value));
        if (columns.size() > width) {
            extend(new PlanNode.Project(plan, columns));
        }
        return indexes;
    }

    public List<SortKey> sortKeys(List<SortTerm> sorts) {
        List<Integer> columns = columnsFor(SortTerm.values(sorts));
        return Lists.map(Lists.range(0, sorts.size()), i -> sorts.get(i).on(columns.get(i)));
    }

    /** The columns that some terms will read, without adding any. */
    public List<Integer> columnsBehind(List<Expression> terms) {
        BitSet columns = new BitSet();
        placeholders
                .outermost(terms, part -> knows(part) || part instanceof Expression.ColumnRef)
                .forEach(part -> columns.or(Expressions.columns(place(part, List.of()))));
        List<Type> types = plan.types();
        return columns.stream()
                .filter(column -> types.get(column).kind() != Kind.OTHER)
                .boxed()
                .toList();
    }

    public List<Expression> place(List<Expression> terms) {
        expandSets(terms);
        return Lists.map(terms, term -> place(term, List.of()));
    }

    /**
     * Functions that return sets are expanded side by side, and then those that take their elements as arguments.
     *
     * @return the columns by which the elements are in order
     */
    public List<Integer> expandSets(List<Expression> terms) {
        List<Integer> places = new ArrayList<>();
        for (List<Expression> sets = nextSets(terms); !sets.isEmpty(); sets = nextSets(terms)) {
            List<Integer> arrays =
                    columnsFor(Lists.map(sets, set -> placeholders.partsOf(set).get(0)));
            int column = plan.width();
            replaceRows(new PassThrough.Unnest(plan, arrays));
            for (Expression set : sets) {
                know(set, column++);
            }
            places.add(column);
        }
        return places;
    }

    /** The innermost sets that are still to be expanded. */
    public List<Expression> nextSets(List<Expression> terms) {
        Set<Expression> sets = new LinkedHashSet<>();
        for (Expression set : placeholders.outermost(
                terms, part -> knows(part) || placeholders.meaningOf(part) instanceof Placeholder.Element)) {
            if (!knows(set)) {
                List<Expression> inner = nextSets(placeholders.partsOf(set));
                sets.addAll(inner.isEmpty() ? List.of(set) : inner);
            }
        }
        return List.copyOf(sets);
    }

    /** Plain conjuncts go first, so that subqueries are asked about fewer rows. */
    public void filter(Expression condition) {
        Map<Boolean, List<Expression>> conjuncts =
                Expressions.conjuncts(condition).stream().collect(Collectors.partitioningBy(this::needsOperators));
        Expressions.allOf(place(requireNonNull(conjuncts.get(false))))
                .ifPresent(plain -> replaceRows(new PlanNode.Filter(plan, plain)));
        for (Expression conjunct : requireNonNull(conjuncts.get(true))) {
            if (!ThresholdFilters.apply(conjunct, this)) {
                Expression placed = place(conjunct, List.of());
                extend(new PlanNode.Filter(plan, placed));
            }
        }
        survivors = plan;
    }

    private boolean needsOperators(Expression term) {
        return placeholders
                .outermost(List.of(term), part -> knows(part) || placeholders.meaningOf(part) != null)
                .stream()
                .anyMatch(part -> !knows(part));
    }

    /** @param guard placed conditions, which all hold wherever the term's value is needed */
    private Expression place(Expression term, List<Expression> guard) {
        Expression value = known.isEmpty() ? null : known.get(term);
        if (value != null) {
            return value;
        } else if (term instanceof Expression.ColumnRef) {
            return fromColumn.apply(term);
        } else if (placeholders.meaningOf(term) instanceof Placeholder.Lookup lookup) {
            List<Expression> weakest = guards.weakest(placeholders.originOf(term), guard);
            List<Expression> name = Lists.plus(weakest, term);
            if (!guarded.containsKey(name)) {
                guarded.put(name, lookUp(term, lookup, weakest));
            }
            return requireNonNull(guarded.get(name));
        } else if (followsClock(term)) {
            return readClock(term);
        } else if (placeholders.meaningOf(term) != null) {
            throw new IllegalStateException("not computed yet: " + placeholders.meaningOf(term));
        }
        List<Expression> operands = new ArrayList<>();
        for (Expression operand : term.operands()) {
            boolean isGuarded = !operands.isEmpty() && placeholders.areIn(operand);
            operands.add(place(
                    operand, isGuarded ? Lists.concat(guard, OperandGuards.ofNextOperand(term, operands)) : guard));
        }
        return term.withOperands(operands);
    }

    private Expression lookUp(Expression term, Placeholder.Lookup lookup, List<Expression> guard) {
        Map<Expression.Parameter, Expression> arguments = new LinkedHashMap<>();
        for (int i = 0; i < lookup.inputs().size(); i++) {
            arguments.put(
                    lookup.parameters().get(i),
                    OperandGuards.onlyUnder(guard, place(lookup.inputs().get(i), guard)));
        }
        boolean canFail = Apply.canFail(arguments, lookup.subquery());
        PlanNode earlier = canFail || arguments.values().stream().anyMatch(Expression::canFail) ? survivors : callers;
        int width = earlier.width();
        List<Expression> needed = canFail ? guard : List.of();
        PlanNode rows = Stream.concat(arguments.values().stream(), needed.stream())
                        .allMatch(value -> Expressions.readsOnly(value, 0, width))
                ? earlier
                : plan;
        Apply.Valued valued = new Apply(
                        plan,
                        needed.isEmpty() ? rows : new PlanNode.Filter(rows, new Expression.And(needed)),
                        arguments)
                .value(lookup.subquery());
        extend(valued.plan());
        if (guard.isEmpty() || (needed.isEmpty() && lookup.inputs().stream().noneMatch(Expression::canFail))) {
            known.put(term, valued.value());
        }
        return valued.value();
    }

    /** Whether a term reads the clock and nothing else. */
    private boolean followsClock(Expression term) {
        return !Expressions.contains(
                        term,
                        part -> part instanceof Expression.ColumnRef
                                || (part instanceof Expression.Parameter && !isNow(part)))
                && Expressions.contains(term, this::isNow);
    }

    private boolean isNow(Expression term) {
        return placeholders.meaningOf(term) instanceof Placeholder.Now;
    }

    /**
     * Joins a value that is computed from the clock. A DISTINCT follows it, so a value such as today's date changes the
     * rows only when it changes itself.
     */
    private Expression readClock(Expression term) {
        Expression time = Expressions.references(ClockRelation.SCAN.types()).get(0);
        PlanNode values =
                new PlanNode.Project(ClockRelation.SCAN, List.of(Expressions.replace(term, this::isNow, time)));
        int column = plan.width();
        extend(Apply.cross(plan, new PlanNode.Aggregate(values, List.of(0), List.of())));
        know(term, column);
        return place(term, List.of());
    }
}
