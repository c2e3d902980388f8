package dev.lockstep.operators.internal.aggregate;

import dev.lockstep.expressions.internal.Evaluator;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.expressions.internal.function.Functions;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Interval;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.stream.Stream;

/** SUM and AVG of intervals: months, days and microseconds are added up apart. */
final class IntervalSum implements Accumulator {
    private final boolean average;
    private final BigInteger[] parts = {BigInteger.ZERO, BigInteger.ZERO, BigInteger.ZERO};
    private long count;

    IntervalSum(boolean average) {
        this.average = average;
    }

    @Override
    public void add(Block values, int row, long weight) {
        Interval term = Interval.of((byte[]) values.get(row));
        long[] terms = {term.months(), term.days(), term.micros()};
        Arrays.setAll(parts, i -> parts[i].add(BigInteger.valueOf(terms[i]).multiply(BigInteger.valueOf(weight))));
        count = Math.addExact(count, weight);
    }

    @Override
    public void writeResult(RowWriter out) {
        if (count == 0) {
            out.putNull();
            return;
        } else if (parts[0].bitLength() >= Integer.SIZE
                || parts[1].bitLength() >= Integer.SIZE
                || parts[2].bitLength() >= Long.SIZE) {
            throw Kind.INTERVAL.outOfRange();
        }
        Expression sum = Expression.Literal.of(
                new Interval(parts[0].intValue(), parts[1].intValue(), parts[2].longValue()).bytes(), Type.INTERVAL);
        Expression result =
                average ? Functions.call("/", sum, Expression.Literal.of((double) count, Type.DOUBLE)) : sum;
        out.putValue(Evaluator.constant(result).value());
    }

    @Override
    public void save(ByteSink out) {
        out.putUnsigned(count);
        Stream.of(parts).forEach(part -> out.putBytes(part.toByteArray()));
    }

    @Override
    public void load(ByteSource in) {
        count = in.getUnsigned();
        Arrays.setAll(parts, i -> new BigInteger(in.getBytes()));
    }
}
