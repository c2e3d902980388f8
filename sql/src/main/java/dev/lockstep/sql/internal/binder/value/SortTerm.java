package dev.lockstep.sql.internal.binder.value;

import dev.lockstep.expressions.internal.CollationKeys;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.SortKey;
import dev.lockstep.sql.internal.syntax.Ordering;
import java.util.List;

/** An expression to sort by. */
public record SortTerm(Expression value, boolean descending, boolean nullsFirst, TextOrder collation) {
    public static SortTerm ascending(Expression value) {
        return new SortTerm(value, false, false, TextOrder.CODE_POINT);
    }

    public static SortTerm of(Ordering ordering, BoundValue value) {
        return new SortTerm(comparable(value, "sort"), ordering.descending(), ordering.nullsFirst(), value.order());
    }

    /** A value that is to be sorted, grouped or the like. */
    public static Expression comparable(BoundValue value, String use) {
        if (!value.type().isOrdered()) {
            throw value.location()
                    .error(ErrorCode.SQL_TYPE_MISMATCH, "cannot " + use + " values of type " + value.typeName());
        }
        return value.expression();
    }

    /** What is equal for the rows of one partition. */
    public static Expression partitionKey(BoundValue value, String use) {
        return CollationKeys.of(comparable(value, use), value.equality());
    }

    public static List<Expression> values(List<SortTerm> sorts) {
        return Lists.map(sorts, SortTerm::value);
    }

    public SortTerm by(Expression newValue) {
        return new SortTerm(newValue, descending, nullsFirst, collation);
    }

    /**
     * Falls back to code points if the collation is unavailable. Use it where the order only affects how rows are
     * shown.
     */
    public SortTerm orByCodePoint() {
        return collation.isAvailable() ? this : new SortTerm(value, descending, nullsFirst, TextOrder.CODE_POINT);
    }

    public SortKey on(int column) {
        return new SortKey(column, descending, nullsFirst, collation);
    }
}
