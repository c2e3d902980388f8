package dev.lockstep.sql.internal.binder;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.JoinKind;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.sql.internal.binder.call.OperatorResolution;
import dev.lockstep.sql.internal.binder.planning.ClausePlan;
import dev.lockstep.sql.internal.binder.planning.Correlation;
import dev.lockstep.sql.internal.binder.planning.PlanLimits;
import dev.lockstep.sql.internal.binder.value.BoundColumn;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.binder.value.Coercion;
import dev.lockstep.sql.internal.binder.value.CollationDerivation;
import dev.lockstep.sql.internal.binder.value.SortTerm;
import dev.lockstep.sql.internal.correlation.Apply;
import dev.lockstep.sql.internal.correlation.DomainTrimming;
import dev.lockstep.sql.internal.syntax.FromItem;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Binds one join of two bound items. It gets a condition but no keys yet. */
final class JoinBinder {
    private final FromItem.Joined item;
    private final JoinKind kind;
    private final BoundFrom left;
    private final BoundFrom right;
    private final int leftWidth;

    /** What the right side, if it is lateral, reads of the left. */
    private final Correlation correlation;

    private final QueryBinder queries;
    private final List<Expression> conditions = new ArrayList<>();

    JoinBinder(FromItem.Joined item, BoundFrom left, BoundFrom right, Correlation correlation, QueryBinder queries) {
        this.item = item;
        this.kind = JoinKind.of(item.keepsLeft(), item.keepsRight());
        this.left = left;
        this.right = right;
        this.leftWidth = left.plan().width();
        this.correlation = correlation;
        this.queries = queries;
    }

    BoundFrom bind() {
        Scope rightScope = right.scope().shifted(leftWidth);
        Scope both = left.scope().plus(rightScope);
        item.on().ifPresent(on -> conditions.add(new TermBinder(queries, both, Clause.plain("ON")).condition(on)));

        Map<String, BoundColumn> merged = new LinkedHashMap<>();
        for (Name name : item.natural() ? commonNames() : item.using()) {
            Term.Reference column = new Term.Reference(List.of(), name.text(), name.location());
            BoundValue leftValue =
                    OuterScope.resolve(column, left.scope(), null).read();
            BoundValue rightValue = OuterScope.resolve(column, rightScope, null).read();
            conditions.add(
                    queries.locale().localized(OperatorResolution.binary("=", leftValue, rightValue, name.location())));
            BoundValue value = BoundValue.typed(
                    queries.locale().localized(merge(leftValue, rightValue)),
                    name.location(),
                    mergedCollation(leftValue, rightValue));
            if (merged.put(name.text(), new BoundColumn(name.text(), value)) != null) {
                throw name.location().invalid("column " + name + " appears twice in USING");
            }
        }
        List<BoundColumn> fields = new ArrayList<>(merged.values());
        both.fields().stream()
                .filter(field -> !merged.containsKey(field.name()))
                .forEach(fields::add);
        List<Scope.Range> ranges = Lists.concat(
                (kind.keepsRight() ? left.scope().padded() : left.scope()).ranges(),
                (kind.keepsLeft() ? rightScope.padded() : rightScope).ranges());
        List<SortTerm> order = Lists.concat(
                left.order(), Lists.map(right.order(), sort -> sort.by(Expressions.shift(sort.value(), leftWidth))));
        boolean holdsLateral = left.join().isPresent()
                || right.join().isPresent()
                || !correlation.argumentsOf(right.plan()).isEmpty();
        return new BoundFrom(
                holdsLateral ? where(List.of()) : plan(left.plan(), right.plan(), conditions),
                new Scope(fields, ranges),
                order,
                Optional.of(this).filter(unused -> holdsLateral));
    }

    private List<Name> commonNames() {
        return left.scope().fields().stream()
                .map(BoundColumn::name)
                .filter(right.scope()::has)
                .map(name -> new Name(name, item.location()))
                .toList();
    }

    private CollationDerivation mergedCollation(BoundValue leftValue, BoundValue rightValue) {
        return switch (kind) {
            case INNER, LEFT -> leftValue.collation();
            case RIGHT -> rightValue.collation();
            case FULL -> CollationDerivation.of(List.of(leftValue, rightValue));
        };
    }

    /** The one column that USING makes of two. */
    private Expression merge(BoundValue leftValue, BoundValue rightValue) {
        Type type = Coercion.commonType("USING", List.of(leftValue, rightValue), leftValue.location());
        Expression fromLeft = Coercion.cast(leftValue, type, leftValue.location());
        Expression fromRight = Coercion.cast(rightValue, type, rightValue.location());
        return switch (kind) {
            case INNER -> !leftValue.type().equals(type) && rightValue.type().equals(type) ? fromRight : fromLeft;
            case LEFT -> fromLeft;
            case RIGHT -> fromRight;
            case FULL -> new Expression.Coalesce(List.of(fromLeft, fromRight), type);
        };
    }

    /**
     * Filters the joined rows. A conjunct that reads only one side is applied to that side first, because it may be
     * what keeps a lateral item from failing. A conjunct that can fail itself moves only if the lateral item can fail.
     */
    PlanNode where(List<Expression> conjuncts) {
        boolean isInner = kind == JoinKind.INNER;
        List<Expression> on = new ArrayList<>(Expressions.conjuncts(new Expression.And(conditions)));
        List<Expression> above = new ArrayList<>(conjuncts);
        boolean lateralCanFail = Apply.canFail(correlation.argumentsOf(right.plan()), right.plan());
        Predicate<Expression> fitsLeft = conjunct -> !kind.keepsRight()
                && Expressions.readsOnly(conjunct, 0, leftWidth)
                && (lateralCanFail || !conjunct.canFail());
        Predicate<Expression> fitsRight = conjunct -> !kind.keepsLeft()
                && right.join().isPresent()
                && Expressions.readsOnly(
                        conjunct, leftWidth, leftWidth + right.plan().width())
                && !conjunct.canFail();
        List<Expression> onLeft = Lists.concat(isInner ? take(on, fitsLeft) : List.of(), take(above, fitsLeft));
        List<Expression> onRight = Lists.concat(isInner ? take(on, fitsRight) : List.of(), take(above, fitsRight));
        return Apply.filter(
                plan(
                        left.where(onLeft),
                        right.where(Lists.map(onRight, each -> Expressions.shift(each, -leftWidth))),
                        on),
                above);
    }

    /** Removes the conjuncts without placeholders that pass a test, and gives them. */
    private List<Expression> take(List<Expression> conjuncts, Predicate<Expression> test) {
        List<Expression> taken = conjuncts.stream()
                .filter(test)
                .filter(conjunct -> !queries.placeholders().areIn(conjunct))
                .toList();
        conjuncts.removeAll(taken);
        return taken;
    }

    private PlanNode plan(PlanNode leftRows, PlanNode rightRows, List<Expression> conjuncts) {
        Map<Expression.Parameter, Expression> arguments = correlation.argumentsOf(rightRows);
        if (kind.keepsRight() && !arguments.isEmpty()) {
            throw item.location().invalid("the right side of a RIGHT or FULL JOIN cannot read the left");
        }
        Apply apply = new Apply(
                leftRows,
                arguments.isEmpty() ? leftRows : DomainTrimming.besideOtherItems(leftRows, arguments.values()),
                arguments);
        if (conjuncts.stream().noneMatch(queries.placeholders()::areIn)) {
            return PlanLimits.checked(apply.lateral(kind, rightRows, conjuncts), item.location());
        }
        Expression on = new Expression.And(conjuncts);
        int rightWidth = rightRows.width();
        PlanNode joined = switch (kind) {
            case INNER -> {
                ClausePlan clausePlan = new ClausePlan(
                        apply.lateral(kind, rightRows, List.of()), queries.placeholders(), item.location());
                clausePlan.filter(on);
                yield Apply.pick(clausePlan.plan(), Lists.range(0, leftWidth + rightWidth));
            }
            case LEFT -> withMatches(leftRows, 0, rightRows, leftWidth, on);
            case RIGHT ->
                Apply.pick(
                        withMatches(rightRows, leftWidth, leftRows, 0, on),
                        Lists.concat(Lists.range(rightWidth, rightWidth + leftWidth), Lists.range(0, rightWidth)));
            case FULL -> throw item.location().unsupported("a subquery or now() in the ON of a FULL JOIN");
        };
        return PlanLimits.checked(joined, item.location());
    }

    /**
     * Plans an outer join whose condition needs operators of its own, such as a subquery. The matches of each kept row
     * become a lateral subquery.
     */
    private PlanNode withMatches(PlanNode kept, int keptOffset, PlanNode other, int otherOffset, Expression on) {
        int width = other.width();
        ClausePlan matches = new ClausePlan(
                other,
                queries.placeholders(),
                item.location(),
                column -> Expressions.readsOnly(column, otherOffset, otherOffset + width)
                        ? Expressions.shift(column, -otherOffset)
                        : correlation.parameterFor(Expressions.shift(column, -keptOffset)));
        matches.filter(on);
        PlanNode subquery = Apply.pick(matches.plan(), Lists.range(0, width));
        return new Apply(kept, kept, correlation.argumentsOf(subquery)).lateral(JoinKind.LEFT, subquery, List.of());
    }
}
