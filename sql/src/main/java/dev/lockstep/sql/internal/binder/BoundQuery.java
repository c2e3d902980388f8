package dev.lockstep.sql.internal.binder;

import dev.lockstep.operators.internal.expression.Expression;
import dev.lockstep.operators.internal.expression.Expressions;
import dev.lockstep.operators.internal.plan.Plan;
import java.util.List;
import java.util.stream.IntStream;

/** A plan, and its result as expressions over the plan's columns. */
record BoundQuery(Plan input, List<Field> fields) {
    /** The plan whose columns are the result. Literals that are still untyped become text. */
    Plan plan() {
        return new Plan.Project(
                input, fields.stream().map(field -> field.value().expression()).toList());
    }

    /** The same result, with fields that are plain columns. */
    BoundQuery projected() {
        return over(plan());
    }

    /** These fields' names and places, for the columns of another plan. */
    BoundQuery over(Plan plan) {
        List<Expression> columns = Expressions.references(plan.types());
        List<Field> plain = IntStream.range(0, fields.size())
                .mapToObj(i -> new Field(
                        fields.get(i).name(),
                        Bound.typed(columns.get(i), fields.get(i).value().location())))
                .toList();
        return new BoundQuery(plan, plain);
    }
}
