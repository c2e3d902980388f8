package dev.lockstep.expressions.internal.function.number;

import dev.lockstep.expressions.internal.ColumnLoop;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.block.DecimalBlock;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Numerics;
import java.util.List;
import java.util.function.BinaryOperator;

/** Arithmetic on numerics: in longs while they suffice, and else through {@link Decimals}. */
public final class NumericFunctions {
    /** Stands for a result that no long holds. A true result of this value merely takes the slow path. */
    private static final long OVERFLOW = Long.MIN_VALUE;

    private NumericFunctions() {}

    public static List<Overload> all() {
        return List.of(
                operator("+", (a, b, out, row) -> addNarrow(a, b, 1, out, row), Decimals::add),
                operator("-", (a, b, out, row) -> addNarrow(a, b, -1, out, row), Decimals::subtract),
                operator("*", NumericFunctions::multiplyNarrow, Decimals::multiply),
                operator("/", (a, b, out, row) -> false, Decimals::divide),
                operator("%", (a, b, out, row) -> false, Decimals::remainder),
                Overload.total(
                        "-",
                        List.of(Kind.NUMERIC),
                        Kind.NUMERIC,
                        ColumnLoop.ofValue(a -> Decimals.negate((Number) a))));
    }

    /** Computes a row of narrow operands in longs, or says that it cannot. */
    @FunctionalInterface
    private interface Narrow {
        boolean tryFill(DecimalBlock a, DecimalBlock b, DecimalBlock result, int row);
    }

    private static Overload operator(String symbol, Narrow narrow, BinaryOperator<Number> wide) {
        ColumnLoop loop = ColumnLoop.rows((in, out, row) -> {
            DecimalBlock a = (DecimalBlock) in[0];
            DecimalBlock b = (DecimalBlock) in[1];
            if (!(a.isNarrow(row) && b.isNarrow(row) && narrow.tryFill(a, b, (DecimalBlock) out, row))) {
                out.set(row, wide.apply(a.get(row), b.get(row)));
            }
        });
        return Overload.partial(symbol, List.of(Kind.NUMERIC, Kind.NUMERIC), Kind.NUMERIC, loop);
    }

    public static int compare(DecimalBlock a, DecimalBlock b, int row) {
        if (a.isNarrow(row) && b.isNarrow(row)) {
            int scale = Math.max(a.scale(row), b.scale(row));
            long left = rescaled(a, row, scale);
            long right = rescaled(b, row, scale);
            if (left != OVERFLOW && right != OVERFLOW) {
                return Long.compare(left, right);
            }
        }
        return Decimals.compare(a.get(row), b.get(row));
    }

    private static boolean addNarrow(DecimalBlock a, DecimalBlock b, int signOfB, DecimalBlock result, int row) {
        int scale = Math.max(a.scale(row), b.scale(row));
        long left = rescaled(a, row, scale);
        long right = signOfB * rescaled(b, row, scale);
        long sum = left + right;
        result.set(row, sum, scale);
        return left != OVERFLOW && right != OVERFLOW && ((left ^ sum) & (right ^ sum)) >= 0;
    }

    private static boolean multiplyNarrow(DecimalBlock a, DecimalBlock b, DecimalBlock result, int row) {
        long product = product(a.unscaled(row), b.unscaled(row));
        int scale = a.scale(row) + b.scale(row);
        result.set(row, product, scale);
        return product != OVERFLOW && scale <= Numerics.MAX_SCALE;
    }

    private static long rescaled(DecimalBlock block, int row, int scale) {
        int digits = scale - block.scale(row);
        return digits > Numerics.LONG_DIGITS ? OVERFLOW : product(block.unscaled(row), Numerics.powerOfTen(digits));
    }

    private static long product(long a, long b) {
        long low = a * b;
        return Math.multiplyHigh(a, b) == low >> 63 ? low : OVERFLOW;
    }
}
