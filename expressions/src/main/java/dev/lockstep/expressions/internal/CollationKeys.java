package dev.lockstep.expressions.internal;

import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.expressions.internal.kernel.Comparison;
import dev.lockstep.format.internal.type.Layout;
import java.util.List;
import java.util.Optional;

/** Text is compared under a collation by comparing its keys, so joins and thresholds need know nothing of collations. */
public final class CollationKeys {
    static final String OF_VALUE = "COLLATE";
    static final String OF_ELEMENTS = "COLLATE[]";

    private CollationKeys() {}

    /** A value that compares by its bytes as the given one does in an order. */
    public static Expression of(Expression value, TextOrder order) {
        return call(OF_VALUE, value, order);
    }

    /** The same for each element of an array. */
    public static Expression ofElements(Expression array, TextOrder order) {
        return call(OF_ELEMENTS, array, order);
    }

    private static Expression call(String name, Expression operand, TextOrder order) {
        return order.isCodePoint()
                ? operand
                : new Expression.Call(
                        Functions.named(name).get(0).in(CallLocale.NEUTRAL.with(order)), List.of(operand));
    }

    /** The order in which an expression is the key of its operand, if it is one. */
    public static Optional<TextOrder> orderOf(Expression expression) {
        return expression instanceof Expression.Call call
                        && call.function().name().equals(OF_VALUE)
                ? Optional.of(call.function().locale().order())
                : Optional.empty();
    }

    /** Whether a call compares the keys of two texts in one order. */
    static boolean areCompared(Expression.Call call) {
        List<Expression> keys = call.operands();
        return keys.size() == 2
                && orderOf(keys.get(0)).isPresent()
                && orderOf(keys.get(0)).equals(orderOf(keys.get(1)))
                && keys.stream().allMatch(key -> key.operands().get(0).type().layout() == Layout.BYTES)
                && Comparison.of(call.function().name()).isPresent();
    }
}
