package dev.lockstep.operators.internal.aggregate;

import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.expressions.internal.block.DoubleBlock;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;

/** SUM and AVG of floats. The sum is exact and rounded only for the result, so it does not depend on its history. */
final class FloatSum implements Accumulator {
    private static final long MINUS_ZERO_BITS = Double.doubleToLongBits(-0.0);

    private final boolean average;
    private final Kind result;
    private final NonFiniteCounts nonFinite = new NonFiniteCounts();
    private BigDecimal sum = BigDecimal.ZERO;
    private long count;
    private long minusZeros;

    FloatSum(boolean average, Kind result) {
        this.average = average;
        this.result = result;
    }

    @Override
    public void add(Block values, int row, long weight) {
        double value = ((DoubleBlock) values).values()[row];
        count = Math.addExact(count, weight);
        if (!Double.isFinite(value)) {
            nonFinite.add(value, weight);
        } else if (Double.doubleToLongBits(value) == MINUS_ZERO_BITS) {
            minusZeros += weight;
        } else {
            sum = sum.add(new BigDecimal(value).multiply(BigDecimal.valueOf(weight)));
        }
    }

    @Override
    public void writeResult(RowWriter out) {
        if (count == 0) {
            out.putNull();
        } else if (!nonFinite.isEmpty()) {
            out.putDouble(nonFinite.sum());
        } else if (average) {
            out.putDouble(rounded() / count);
        } else {
            out.putDouble(minusZeros == count ? -0.0 : rounded());
        }
    }

    private double rounded() {
        // By way of text, because JDK 17 rounds some BigDecimals twice.
        String exact = sum.toString();
        double rounded = result == Kind.REAL ? Float.parseFloat(exact) : Double.parseDouble(exact);
        if (Double.isInfinite(rounded)) {
            throw result.outOfRange();
        }
        return rounded;
    }

    @Override
    public void save(ByteSink out) {
        out.putUnsigned(count).putUnsigned(minusZeros);
        out.putBytes(sum.unscaledValue().toByteArray()).putSigned(sum.scale());
        nonFinite.save(out);
    }

    @Override
    public void load(ByteSource in) {
        count = in.getUnsigned();
        minusZeros = in.getUnsigned();
        sum = new BigDecimal(new BigInteger(in.getBytes()), (int) in.getSigned());
        nonFinite.load(in);
    }
}
