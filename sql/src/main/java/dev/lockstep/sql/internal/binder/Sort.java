package dev.lockstep.sql.internal.binder;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.operators.internal.expression.Expression;
import dev.lockstep.operators.internal.plan.Lists;
import dev.lockstep.operators.internal.plan.SortKey;
import dev.lockstep.sql.internal.syntax.Ordering;
import java.util.List;

/** An expression to sort by. */
record Sort(Expression value, boolean descending, boolean nullsFirst) {
    static Sort ascending(Expression value) {
        return new Sort(value, false, false);
    }

    static Sort of(Ordering ordering, Bound value) {
        return new Sort(comparable(value, "sort"), ordering.descending(), ordering.nullsFirst());
    }

    /** A value that is to be sorted, grouped or the like. */
    static Expression comparable(Bound value, String use) {
        if (!value.type().isOrdered()) {
            throw value.location()
                    .error(ErrorCode.SQL_TYPE_MISMATCH, "cannot " + use + " values of type " + value.typeName());
        }
        return value.expression();
    }

    static List<Expression> values(List<Sort> sorts) {
        return Lists.map(sorts, Sort::value);
    }

    Sort by(Expression newValue) {
        return new Sort(newValue, descending, nullsFirst);
    }

    SortKey on(int column) {
        return new SortKey(column, descending, nullsFirst);
    }
}
