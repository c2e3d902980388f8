package dev.lockstep.expressions.internal.function.comparison;

import dev.lockstep.expressions.internal.CallLocale;
import dev.lockstep.expressions.internal.CollationKeys;
import dev.lockstep.expressions.internal.ColumnLoop;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.Signature;
import dev.lockstep.expressions.internal.TypePattern;
import dev.lockstep.expressions.internal.ValueType;
import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.expressions.internal.block.DecimalBlock;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.expressions.internal.function.number.NumericFunctions;
import dev.lockstep.expressions.internal.kernel.Comparison;
import dev.lockstep.expressions.internal.kernel.Kernels;
import dev.lockstep.format.internal.row.KeyWriter;
import dev.lockstep.format.internal.type.Characters;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Layout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Comparisons and related functions for every type, and NOT. Each layout is reduced to longs that compare the same
 * way.
 */
public final class ComparisonFunctions {
    private ComparisonFunctions() {}

    public static List<Overload> all() {
        List<Overload> all = new ArrayList<>();
        all.add(Expressions.NOT);
        for (Kind kind : EnumSet.complementOf(EnumSet.of(Kind.JSON, Kind.OTHER))) {
            for (Comparison comparison : Comparison.values()) {
                ColumnLoop loop = (in, out, size) -> compare(comparison, in[0], in[1], out, size);
                all.add(Overload.total(comparison.symbol(), List.of(kind, kind), Kind.BOOLEAN, loop));
            }
        }
        all.addAll(CollationKeys.all());
        all.add(extreme("greatest", 1));
        all.add(extreme("least", -1));
        all.add(countNulls("num_nulls", true));
        all.add(countNulls("num_nonnulls", false));
        return all;
    }

    /** Nulls are passed over, and the first of equal values wins. */
    private static Overload extreme(String name, int direction) {
        Function<CallLocale, ColumnLoop> loop = locale -> ColumnLoop.rows((in, out, row) -> {
            Block best = in[0];
            for (Block next : in) {
                if (best.isNull(row) || (!next.isNull(row) && direction * sign(next, best, row, locale.order()) > 0)) {
                    best = next;
                }
            }
            out.copy(row, best, row);
        });
        return Signature.define(name, ValueType.ANYCOMPATIBLE)
                .variadic()
                .loops(TypePattern.Open.ANYCOMPATIBLE, loop)
                .needing(CallLocale.Need.ORDER)
                .seeingNulls()
                .total();
    }

    private static Overload countNulls(String name, boolean nulls) {
        return Signature.define(name, ValueType.ANY)
                .variadic()
                .returns(ValueType.INTEGER, in -> (int) IntStream.range(0, in.count())
                        .filter(i -> in.isNull(i) == nulls)
                        .count())
                .seeingNulls()
                .total();
    }

    private static void compare(Comparison comparison, Block left, Block right, Block result, int size) {
        long[] truths = ColumnLoop.longs(result);
        if (left.layout() == Layout.LONG) {
            Kernels.FASTEST.compare(comparison, ColumnLoop.longs(left), ColumnLoop.longs(right), size, truths);
            return;
        }
        long[] signs = new long[size];
        for (int row = 0; row < size; row++) {
            signs[row] = result.isNull(row) ? 0 : sign(left, right, row);
        }
        Kernels.FASTEST.compare(comparison, signs, new long[size], size, truths);
    }

    private static int sign(Block left, Block right, int row, TextOrder order) {
        return order.isCodePoint()
                ? sign(left, right, row)
                : order.compare(left.layout(), left.get(row), right.get(row));
    }

    private static int sign(Block left, Block right, int row) {
        return switch (left.layout()) {
            case LONG -> Long.compare(ColumnLoop.longs(left)[row], ColumnLoop.longs(right)[row]);
            case DOUBLE ->
                Long.compare(
                        KeyWriter.sortable(ColumnLoop.doubles(left)[row]),
                        KeyWriter.sortable(ColumnLoop.doubles(right)[row]));
            case DECIMAL -> NumericFunctions.compare((DecimalBlock) left, (DecimalBlock) right, row);
            case BYTES -> Arrays.compareUnsigned((byte[]) left.get(row), (byte[]) right.get(row));
            case PADDED -> comparePadded((byte[]) left.get(row), (byte[]) right.get(row));
            case INTERVAL, JSONB, ARRAY -> KeyWriter.compare(left.layout(), left.get(row), right.get(row));
        };
    }

    private static int comparePadded(byte[] left, byte[] right) {
        return Arrays.compareUnsigned(
                left, 0, Characters.unpaddedLength(left), right, 0, Characters.unpaddedLength(right));
    }
}
