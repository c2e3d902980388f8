package dev.lockstep.operators.internal.aggregate;

import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.expressions.internal.function.number.Decimals;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.plan.internal.AggregateFunction;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.TreeMap;

/** Variances and standard deviations, from the exact count, sum and sum of squares. Only the result is rounded. */
final class Variance implements Accumulator {
    private static final MathContext BEYOND_DOUBLE = new MathContext(40);

    private final boolean ofSample;
    private final boolean takesRoot;
    private final Kind result;

    /** The number of live terms of each scale, since the largest decides the scale of a numeric result. */
    private final TreeMap<Integer, Long> scales = new TreeMap<>();

    private long count;
    private long nonFinite;
    private BigDecimal sum = BigDecimal.ZERO;
    private BigDecimal squares = BigDecimal.ZERO;

    Variance(AggregateFunction function, Kind result) {
        this.ofSample = function == AggregateFunction.VAR_SAMP || function == AggregateFunction.STDDEV_SAMP;
        this.takesRoot = function == AggregateFunction.STDDEV_SAMP || function == AggregateFunction.STDDEV_POP;
        this.result = result;
    }

    @Override
    public void add(Block values, int row, long weight) {
        Object value = values.get(row);
        count = Math.addExact(count, weight);
        if (value instanceof Double special && !Double.isFinite(special)) {
            nonFinite += weight;
            return;
        }
        BigDecimal term = value instanceof BigDecimal exact
                ? exact
                : value instanceof Long whole ? BigDecimal.valueOf(whole) : new BigDecimal((Double) value);
        BigDecimal weighted = term.multiply(BigDecimal.valueOf(weight));
        sum = sum.add(weighted);
        squares = squares.add(weighted.multiply(term));
        if (result == Kind.NUMERIC) {
            scales.merge(term.scale(), weight, Long::sum);
            scales.remove(term.scale(), 0L);
        }
    }

    @Override
    public void writeResult(RowWriter out) {
        if (count <= (ofSample ? 1 : 0)) {
            out.putNull();
        } else if (nonFinite > 0) {
            out.putDouble(Double.NaN);
        } else {
            BigDecimal spread = squares.multiply(BigDecimal.valueOf(count)).subtract(sum.multiply(sum));
            BigDecimal divisor = BigDecimal.valueOf(count).multiply(BigDecimal.valueOf(ofSample ? count - 1 : count));
            out.putValue(result == Kind.NUMERIC ? numeric(spread, divisor) : (Object) floating(spread, divisor));
        }
    }

    private BigDecimal numeric(BigDecimal spread, BigDecimal divisor) {
        if (spread.signum() == 0) {
            return BigDecimal.ZERO;
        }
        BigDecimal variance =
                (BigDecimal) Decimals.divide(spread.setScale(2 * scales.lastKey(), RoundingMode.UNNECESSARY), divisor);
        if (!takesRoot) {
            return variance;
        }
        // One more digit, rounded down, decides the rounding exactly.
        BigInteger digits = variance.movePointRight(2 * (variance.scale() + 1))
                .toBigInteger()
                .sqrt();
        return new BigDecimal(digits, variance.scale() + 1).setScale(variance.scale(), RoundingMode.HALF_UP);
    }

    private double floating(BigDecimal spread, BigDecimal divisor) {
        double variance =
                Double.parseDouble(spread.divide(divisor, BEYOND_DOUBLE).toString());
        if (Double.isInfinite(variance)) {
            throw result.outOfRange();
        }
        return takesRoot ? Math.sqrt(variance) : variance;
    }

    @Override
    public void save(ByteSink out) {
        out.putUnsigned(count).putUnsigned(nonFinite);
        for (BigDecimal total : List.of(sum, squares)) {
            out.putBytes(total.unscaledValue().toByteArray()).putSigned(total.scale());
        }
        out.putList(scales.entrySet(), scale -> out.putUnsigned(scale.getKey()).putUnsigned(scale.getValue()));
    }

    @Override
    public void load(ByteSource in) {
        count = in.getUnsigned();
        nonFinite = in.getUnsigned();
        sum = new BigDecimal(new BigInteger(in.getBytes()), (int) in.getSigned());
        squares = new BigDecimal(new BigInteger(in.getBytes()), (int) in.getSigned());
        scales.putAll(in.getMap(in::getCount, in::getUnsigned));
    }
}
