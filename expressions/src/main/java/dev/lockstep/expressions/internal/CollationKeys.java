package dev.lockstep.expressions.internal;

import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.expressions.internal.kernel.Comparison;
import dev.lockstep.expressions.internal.kernel.Kernels;
import dev.lockstep.format.internal.type.ArrayValues;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Layout;
import dev.lockstep.format.internal.type.Type;
import java.util.List;
import java.util.Optional;

/** Text is compared under a collation by comparing its keys, so joins and thresholds need know nothing of collations. */
public final class CollationKeys {
    static final String OF_VALUE = "COLLATE";
    static final String OF_ELEMENTS = "COLLATE[]";

    private static final Overload KEY = Signature.define(OF_VALUE, ValueType.ANY)
            .returns(ValueType.BYTEA, in -> in.locale().order().key(in.type(0).layout(), in.value(0)))
            .total();
    private static final Overload KEYS_OF_ELEMENTS = Signature.define(OF_ELEMENTS, ValueType.ANYARRAY)
            .returns(
                    ValueType.converted(Type.arrayOf(Type.of(Kind.BYTEA)), (byte[] keys) -> keys),
                    CollationKeys::keysOfElements)
            .total();

    private CollationKeys() {}

    public static List<Overload> all() {
        return List.of(KEY, KEYS_OF_ELEMENTS);
    }

    /** A value that compares by its bytes as the given one does in an order. */
    public static Expression of(Expression value, TextOrder order) {
        return call(KEY, value, order);
    }

    /** The same for each element of an array. */
    public static Expression ofElements(Expression array, TextOrder order) {
        return call(KEYS_OF_ELEMENTS, array, order);
    }

    private static Expression call(Overload function, Expression operand, TextOrder order) {
        return order.isCodePoint()
                ? operand
                : new Expression.Call(function.in(CallLocale.NEUTRAL.with(order)), List.of(operand));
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

    /** Gives what a comparison of two texts' keys in an order would, without making the keys. */
    static Block compare(Comparison comparison, Block left, Block right, TextOrder order, int size) {
        ColumnLoop loop = (in, out, rows) -> {
            long[] signs = new long[rows];
            for (int row = 0; row < rows; row++) {
                signs[row] = out.isNull(row) ? 0 : order.compare(left.layout(), left.get(row), right.get(row));
            }
            Kernels.FASTEST.compare(comparison, signs, new long[rows], rows, ColumnLoop.longs(out));
        };
        return loop.apply(new Block[] {left, right}, Layout.LONG, size);
    }

    private static byte[] keysOfElements(Arguments in) {
        return ArrayValues.map(
                in.bytes(0),
                Type.of(Kind.BYTEA),
                element -> in.locale().order().key(in.type(0).element().layout(), element));
    }
}
