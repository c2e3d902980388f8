package dev.lockstep.sql.internal.binder;

import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.expression.Expression;
import dev.lockstep.operators.internal.expression.Expressions;
import dev.lockstep.operators.internal.plan.JoinKind;
import dev.lockstep.operators.internal.plan.Lists;
import dev.lockstep.operators.internal.plan.Plan;
import dev.lockstep.sql.internal.correlation.Apply;
import dev.lockstep.sql.internal.syntax.FromItem;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Binds one join of two bound items. It gets a condition but no keys yet. */
final class JoinBinder {
    private final FromItem.Joined item;
    private final JoinKind kind;
    private final Rows left;
    private final Rows right;
    private final int leftWidth;

    /** What the right side, if it is lateral, reads of the left. */
    private final Correlation correlation;

    private final QueryBinder queries;

    JoinBinder(FromItem.Joined item, Rows left, Rows right, Correlation correlation, QueryBinder queries) {
        this.item = item;
        this.kind = JoinKind.of(item.keepsLeft(), item.keepsRight());
        this.left = left;
        this.right = right;
        this.leftWidth = left.plan().width();
        this.correlation = correlation;
        this.queries = queries;
    }

    Rows bind() {
        Scope rightScope = right.scope().shifted(leftWidth);
        Scope both = left.scope().plus(rightScope);
        List<Expression> conditions = new ArrayList<>();
        item.on().ifPresent(on -> conditions.add(new TermBinder(queries, both, Clause.plain("ON")).condition(on)));

        Map<String, Field> merged = new LinkedHashMap<>();
        for (Name name : item.natural() ? commonNames() : item.using()) {
            Term.Reference column = new Term.Reference(List.of(), name.text(), name.location());
            Bound leftValue = Enclosing.resolve(column, left.scope(), null).read();
            Bound rightValue = Enclosing.resolve(column, rightScope, null).read();
            conditions.add(OperatorResolution.binary("=", leftValue, rightValue, name.location()));
            Bound value = Bound.typed(merge(leftValue, rightValue), name.location());
            if (merged.put(name.text(), new Field(name.text(), value)) != null) {
                throw name.location().invalid("column " + name + " appears twice in USING");
            }
        }
        List<Field> fields = new ArrayList<>(merged.values());
        both.fields().stream()
                .filter(field -> !merged.containsKey(field.name()))
                .forEach(fields::add);
        List<Scope.Range> ranges = Lists.concat(
                (kind.keepsRight() ? left.scope().padded() : left.scope()).ranges(),
                (kind.keepsLeft() ? rightScope.padded() : rightScope).ranges());
        List<Sort> order = Lists.concat(
                left.order(), Lists.map(right.order(), sort -> sort.by(Expressions.shift(sort.value(), leftWidth))));
        return new Rows(ViewContext.checked(plan(conditions), item.location()), new Scope(fields, ranges), order);
    }

    private List<Name> commonNames() {
        return left.scope().fields().stream()
                .map(Field::name)
                .filter(right.scope()::has)
                .map(name -> new Name(name, item.location()))
                .toList();
    }

    /** The one column that USING makes of two. */
    private Expression merge(Bound leftValue, Bound rightValue) {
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

    private Plan plan(List<Expression> conditions) {
        Map<Expression.Parameter, Expression> arguments = correlation.argumentsOf(right.plan());
        if (kind.keepsRight() && !arguments.isEmpty()) {
            throw item.location().invalid("the right side of a RIGHT or FULL JOIN cannot read the left");
        }
        Apply apply = new Apply(left.plan(), left.plan(), arguments);
        if (conditions.stream().noneMatch(queries.placeholders()::areIn)) {
            return apply.lateral(kind, right.plan(), conditions);
        }
        Expression on = new Expression.And(conditions);
        int rightWidth = right.plan().width();
        return switch (kind) {
            case INNER -> {
                Stage stage = new Stage(
                        apply.lateral(kind, right.plan(), List.of()), queries.placeholders(), item.location());
                stage.filter(on);
                yield stage.plan();
            }
            case LEFT -> withMatches(left.plan(), 0, right.plan(), leftWidth, on);
            case RIGHT ->
                Apply.pick(
                        withMatches(right.plan(), leftWidth, left.plan(), 0, on),
                        Lists.concat(Lists.range(rightWidth, rightWidth + leftWidth), Lists.range(0, rightWidth)));
            case FULL -> throw item.location().unsupported("a subquery or now() in the ON of a FULL JOIN");
        };
    }

    /** An outer join whose condition needs operators of its own: the matches of a kept row are a lateral subquery. */
    private Plan withMatches(Plan kept, int keptOffset, Plan other, int otherOffset, Expression on) {
        int width = other.width();
        Stage matches = new Stage(
                other,
                queries.placeholders(),
                item.location(),
                column -> Expressions.readsOnly(column, otherOffset, otherOffset + width)
                        ? Expressions.shift(column, -otherOffset)
                        : correlation.parameterFor(Expressions.shift(column, -keptOffset)));
        matches.filter(on);
        Plan subquery = Apply.pick(matches.plan(), Lists.range(0, width));
        return new Apply(kept, kept, correlation.argumentsOf(subquery)).lateral(JoinKind.LEFT, subquery, List.of());
    }
}
