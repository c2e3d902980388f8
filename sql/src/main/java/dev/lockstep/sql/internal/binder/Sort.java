package dev.lockstep.sql.internal.binder;

import dev.lockstep.expressions.internal.CollationKeys;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.SortKey;
import dev.lockstep.sql.internal.syntax.Ordering;
import java.util.List;

/** An expression to sort by. */
record Sort(Expression value, boolean descending, boolean nullsFirst, TextOrder collation) {
    static Sort ascending(Expression value) {
        return new Sort(value, false, false, TextOrder.CODE_POINT);
    }

    static Sort of(Ordering ordering, Bound value) {
        return new Sort(comparable(value, "sort"), ordering.descending(), ordering.nullsFirst(), value.order());
    }

    /** A value that is to be sorted, grouped or the like. */
    static Expression comparable(Bound value, String use) {
        if (!value.type().isOrdered()) {
            throw value.location()
                    .error(ErrorCode.SQL_TYPE_MISMATCH, "cannot " + use + " values of type " + value.typeName());
        }
        return value.expression();
    }

    /** What is equal for the rows of one partition. */
    static Expression partitionKey(Bound value, String use) {
        return CollationKeys.of(comparable(value, use), value.equality());
    }

    static List<Expression> values(List<Sort> sorts) {
        return Lists.map(sorts, Sort::value);
    }

    Sort by(Expression newValue) {
        return new Sort(newValue, descending, nullsFirst, collation);
    }

    /** For rows that are only shown, which no missing collation should hide. */
    Sort orByCodePoint() {
        return collation.isAvailable() ? this : new Sort(value, descending, nullsFirst, TextOrder.CODE_POINT);
    }

    SortKey on(int column) {
        return new SortKey(column, descending, nullsFirst, collation);
    }
}
