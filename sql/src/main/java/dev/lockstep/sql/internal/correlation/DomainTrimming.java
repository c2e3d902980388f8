package dev.lockstep.sql.internal.correlation;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.plan.internal.JoinKind;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PlanNode;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;

/**
 * Trims the plan from which a subquery takes its domain, the distinct outer values that it is computed for. The domain
 * repeats that plan, with the domains of all earlier subqueries in it, so without this a plan would double with each
 * subquery.
 */
public final class DomainTrimming {
    /** A join over a trimmed input cannot share the state of the original, so small plans keep theirs whole. */
    private static final int SMALL_PLAN = 200;

    private final boolean dropsInnerJoins;
    private final boolean entersJoins;

    private DomainTrimming(boolean dropsInnerJoins, PlanNode plan) {
        this.dropsInnerJoins = dropsInnerJoins;
        this.entersJoins = size(plan) > SMALL_PLAN;
    }

    /** A plan of the same width, over whose rows some expressions have the same set of values. */
    static PlanNode exactly(PlanNode plan, Collection<Expression> values) {
        return new DomainTrimming(false, plan).trim(plan, plus(new BitSet(), values));
    }

    /** The same, but with the rows that other lateral items would drop. SQL computes such items in any order. */
    public static PlanNode besideOtherItems(PlanNode plan, Collection<Expression> values) {
        return new DomainTrimming(true, plan).trim(plan, plus(new BitSet(), values));
    }

    private PlanNode trim(PlanNode plan, BitSet read) {
        if (plan instanceof PlanNode.Project project) {
            List<Expression> needed =
                    read.stream().mapToObj(project.expressions()::get).toList();
            return new PlanNode.Project(trim(project.input(), plus(new BitSet(), needed)), project.expressions());
        } else if (plan instanceof PlanNode.Filter filter) {
            return dropsInnerJoins
                            && filter.input() instanceof PlanNode.Join join
                            && isIdle(join, filter.condition(), read)
                    ? leftOnly(join, read)
                    : new PlanNode.Filter(
                            trim(filter.input(), plus(read, List.of(filter.condition()))), filter.condition());
        } else if (plan instanceof PlanNode.Join join && !join.kind().keepsRight()) {
            return trimJoin(join, read);
        }
        return plan;
    }

    private PlanNode trimJoin(PlanNode.Join join, BitSet read) {
        int width = join.left().width();
        if (join.kind() == JoinKind.LEFT && read.length() <= width) {
            return leftOnly(join, read);
        } else if (!entersJoins) {
            return join;
        }
        BitSet onLeft = plus(read, join.condition().stream().toList()).get(0, width);
        return join.withInputs(List.of(trim(join.left(), onLeft), join.right()));
    }

    /** Whether an inner join only attaches the result of a subquery that nothing above reads. */
    private static boolean isIdle(PlanNode.Join join, Expression condition, BitSet read) {
        int width = join.left().width();
        return join.kind() == JoinKind.INNER
                && read.length() <= width
                && Expressions.conjuncts(condition).stream()
                        .allMatch(conjunct ->
                                conjunct instanceof Expression.Same && !Expressions.readsOnly(conjunct, 0, width));
    }

    private PlanNode leftOnly(PlanNode.Join join, BitSet read) {
        return new PlanNode.Project(
                trim(join.left(), read),
                Lists.concat(
                        Expressions.references(join.left().types()),
                        Lists.map(join.right().types(), type -> Expression.Literal.of(null, type))));
    }

    private static BitSet plus(BitSet columns, Collection<Expression> readers) {
        BitSet all = (BitSet) columns.clone();
        readers.forEach(reader -> all.or(Expressions.columns(reader)));
        return all;
    }

    private static int size(PlanNode plan) {
        int size = 1;
        for (PlanNode input : plan.inputs()) {
            size += size(input);
        }
        return size;
    }
}
