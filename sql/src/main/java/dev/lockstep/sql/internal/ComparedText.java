package dev.lockstep.sql.internal;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.mysql.ddl.internal.TextEncoding;
import dev.lockstep.plan.internal.AggregateCall;
import dev.lockstep.plan.internal.AggregateFunction;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.WindowCall;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Finds the columns of tables whose text a plan compares or groups, on its own or within other text. That is where a collation
 * that Lockstep cannot apply would matter. Sorting is left out, since planning refuses that.
 */
public final class ComparedText {
    /** Beside those that give a truth value. */
    private static final Set<String> COMPARING_FUNCTIONS = Set.of("position", "strpos", "greatest", "least", "nullif");

    private final Function<RelationName, Optional<PlanNode>> views;
    private final Set<Source> compared = new HashSet<>();
    private int scans;

    /**
     * A table's column from which a value is made.
     *
     * @param scan tells apart the places that read the table
     * @param isWhole whether the value is the column's own
     */
    private record Source(int scan, Relation table, String column, boolean isWhole) {}

    private ComparedText(Function<RelationName, Optional<PlanNode>> views) {
        this.views = views;
    }

    /**
     * The names of the columns, by table.
     *
     * @param views gives the plan of a name that means a view. What that plan compares itself is left out.
     */
    public static Map<RelationName, Set<String>> in(PlanNode plan, Function<RelationName, Optional<PlanNode>> views) {
        ComparedText finder = new ComparedText(views);
        finder.trace(plan, List.of());
        return finder.compared.stream()
                .collect(Collectors.groupingBy(
                        source -> source.table.name(), Collectors.mapping(Source::column, Collectors.toSet())));
    }

    /** Whether a collation is one of MySQL's that ignores case or accents, and whose weights the server has not given. */
    public static boolean isLooseWithoutWeights(Collation collation) {
        return collation.provider() == Collation.Provider.MYSQL
                && collation.rules().isEmpty()
                && new TextEncoding(collation.locale(), collation.name()).isLoose();
    }

    /** The sources of each of a plan's columns. */
    private List<Set<Source>> trace(PlanNode plan, List<Set<Source>> feedback) {
        if (plan instanceof PlanNode.Scan scan) {
            return scan(scan);
        } else if (plan instanceof PlanNode.Project project) {
            List<Set<Source>> input = trace(project.input(), feedback);
            return Lists.map(project.expressions(), expression -> trace(expression, input));
        } else if (plan instanceof PlanNode.Join join) {
            List<Set<Source>> both = Lists.concat(trace(join.left(), feedback), trace(join.right(), feedback));
            compare(
                    both,
                    Lists.concat(
                            join.leftKeys(),
                            Lists.map(join.rightKeys(), key -> key + join.left().width())));
            join.condition().ifPresent(condition -> trace(condition, both));
            return both;
        } else if (plan instanceof PlanNode.Aggregate aggregate) {
            List<Set<Source>> input = trace(aggregate.input(), feedback);
            // What is grouped under a collation is not grouped exactly.
            group(
                    input,
                    Lists.range(0, aggregate.groupBy().size()).stream()
                            .filter(place -> aggregate.collation(place).isCodePoint())
                            .map(aggregate.groupBy()::get)
                            .toList());
            return Lists.concat(
                    Lists.pick(input, aggregate.groupBy()), Lists.map(aggregate.calls(), call -> trace(call, input)));
        } else if (plan instanceof PlanNode.Recursive recursive) {
            List<Set<Source>> base = trace(recursive.base(), feedback);
            // Rounds can move a value from any column to any other.
            Set<Source> any =
                    mixed(Lists.concat(base, trace(recursive.step(), Collections.nCopies(base.size(), mixed(base)))));
            trace(recursive.step(), Collections.nCopies(base.size(), any));
            List<Set<Source>> rows = Lists.map(plan.types(), type -> holdsText(type) ? any : Set.of());
            if (recursive.distinct()) {
                rows.forEach(compared::addAll);
            }
            return rows;
        } else if (plan instanceof PassThrough node) {
            return passThrough(node, feedback);
        } else if (plan instanceof PlanNode.UserOperator operator) {
            // The source has no answer of its own for what the operator compares or gives.
            trace(operator.input(), feedback);
            return Collections.nCopies(plan.width(), Set.of());
        } else if (plan instanceof PlanNode.Feedback) {
            return Lists.map(plan.types(), type -> holdsText(type) ? mixed(feedback) : Set.of());
        }
        List<List<Set<Source>>> branches = Lists.map(plan.inputs(), input -> trace(input, feedback));
        return Lists.map(
                Lists.range(0, plan.width()), column -> mixed(Lists.map(branches, branch -> branch.get(column))));
    }

    private List<Set<Source>> scan(PlanNode.Scan scan) {
        int number = scans++;
        Optional<PlanNode> view = views.apply(scan.relation().name());
        if (view.isEmpty()) {
            return Lists.map(scan.labels(), column -> Set.of(new Source(number, scan.relation(), column, true)));
        }
        Set<Source> own = Set.copyOf(compared);
        List<Set<Source>> columns = trace(view.get(), List.of());
        compared.retainAll(own);
        return Lists.pick(columns, scan.columns());
    }

    private List<Set<Source>> passThrough(PassThrough node, List<Set<Source>> feedback) {
        List<Set<Source>> input = trace(node.input(), feedback);
        List<Set<Source>> output = new ArrayList<>(input);
        if (node instanceof PlanNode.Filter filter) {
            trace(filter.condition(), input);
        } else if (node instanceof PassThrough.TopK top) {
            group(input, top.partition());
        } else if (node instanceof PassThrough.Window window) {
            group(input, window.partition());
            window.calls().forEach(call -> output.add(trace(call, input)));
        } else if (node instanceof PassThrough.Threshold threshold) {
            compare(input, List.of(threshold.column()));
            compared.addAll(trace(threshold.bound(), trace(threshold.source(), feedback)));
        } else if (node instanceof PassThrough.Unnest unnest) {
            unnest.arrays().forEach(array -> output.add(mixed(List.of(input.get(array)))));
        }
        return Lists.concat(output, Collections.nCopies(node.width() - output.size(), Set.of()));
    }

    private Set<Source> trace(WindowCall call, List<Set<Source>> input) {
        if (call instanceof AggregateCall aggregate) {
            if ((aggregate.distinct() || aggregate.function().isExtreme())
                    && aggregate.collation().isCodePoint()) {
                compare(input, aggregate.arguments());
            }
            return aggregate.function() == AggregateFunction.COUNT
                    ? Set.of()
                    : mixed(Lists.pick(input, aggregate.arguments()));
        }
        return call instanceof WindowCall.Pick pick ? mixed(List.of(input.get(pick.column()))) : Set.of();
    }

    private Set<Source> trace(Expression expression, List<Set<Source>> input) {
        if (expression instanceof Expression.ColumnRef column) {
            return input.get(column.index());
        }
        Set<Source> operands = mixed(Lists.map(expression.operands(), operand -> trace(operand, input)));
        if (expression instanceof Expression.Same
                || (expression instanceof Expression.Call call
                        && call.function().locale().order().isCodePoint()
                        && compares(call))) {
            compared.addAll(operands);
        }
        return holdsText(expression.type()) ? operands : Set.of();
    }

    private static boolean compares(Expression.Call call) {
        String name = call.function().name();
        return call.type().kind() == Kind.BOOLEAN
                || COMPARING_FUNCTIONS.contains(name)
                || name.startsWith("regexp_")
                || name.startsWith("array_position");
    }

    /** A document is left out, since MySQL too compares the strings in one exactly. */
    private static boolean holdsText(Type type) {
        return type.scalar().kind() == Kind.TEXT || type.scalar().kind() == Kind.CHAR;
    }

    private void compare(List<Set<Source>> input, List<Integer> columns) {
        Lists.pick(input, columns).forEach(compared::addAll);
    }

    /** A table's key tells its rows apart under any collation, and then its other columns decide nothing. */
    private void group(List<Set<Source>> input, List<Integer> columns) {
        Set<Source> all =
                Lists.pick(input, columns).stream().flatMap(Set::stream).collect(Collectors.toSet());
        for (Source source : all) {
            Schema schema = source.table.schema();
            boolean hasKey = schema.key()
                    .filter(key -> key.stream()
                            .allMatch(column -> all.contains(new Source(
                                    source.scan, source.table, schema.names().get(column), true))))
                    .isPresent();
            if (!hasKey) {
                compared.add(source);
            }
        }
    }

    private static Set<Source> mixed(List<Set<Source>> parts) {
        return parts.stream()
                .flatMap(Set::stream)
                .map(source -> new Source(source.scan, source.table, source.column, false))
                .collect(Collectors.toSet());
    }
}
