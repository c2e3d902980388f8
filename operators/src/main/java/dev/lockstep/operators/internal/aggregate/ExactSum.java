package dev.lockstep.operators.internal.aggregate;

import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.expressions.internal.block.DecimalBlock;
import dev.lockstep.expressions.internal.block.LongBlock;
import dev.lockstep.expressions.internal.function.number.Decimals;
import dev.lockstep.expressions.internal.function.number.NumericQuotients;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Numerics;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * SUM and AVG of integers and numerics. Terms are added up for each scale apart, so the result has the scale of the
 * live terms, as in PostgreSQL, whatever was once among them.
 */
final class ExactSum implements Accumulator {
    /** The terms of one scale. Their unscaled sum is a long, plus what overflowed it. */
    private static final class Terms {
        final int scale;
        long count;
        long sum;
        BigInteger overflow = BigInteger.ZERO;

        Terms(int scale) {
            this.scale = scale;
        }

        void add(long unscaled, long weight) {
            long product = unscaled * weight;
            long next = sum + product;
            if (Math.multiplyHigh(unscaled, weight) == product >> 63 && ((sum ^ next) & (product ^ next)) >= 0) {
                sum = next;
                count = Math.addExact(count, weight);
            } else {
                add(BigInteger.valueOf(unscaled), weight);
            }
        }

        void add(BigInteger unscaled, long weight) {
            overflow = overflow.add(unscaled.multiply(BigInteger.valueOf(weight)));
            count = Math.addExact(count, weight);
        }

        BigDecimal total() {
            BigDecimal narrow = BigDecimal.valueOf(sum, scale);
            return overflow.signum() == 0 ? narrow : narrow.add(new BigDecimal(overflow, scale));
        }
    }

    private final boolean average;
    private final Kind result;
    private final List<Terms> byScale = new ArrayList<>(1);
    private final NonFiniteCounts nonFinite = new NonFiniteCounts();
    private @Nullable Terms lastUsed;

    ExactSum(boolean average, Kind result) {
        this.average = average;
        this.result = result;
    }

    @Override
    public void add(Block values, int row, long weight) {
        if (values instanceof LongBlock integers) {
            terms(0).add(integers.values()[row], weight);
        } else if (values instanceof DecimalBlock decimals && decimals.isNarrow(row)) {
            terms(decimals.scale(row)).add(decimals.unscaled(row), weight);
        } else if (values.get(row) instanceof BigDecimal wide) {
            terms(wide.scale()).add(wide.unscaledValue(), weight);
        } else {
            nonFinite.add((Double) values.get(row), weight);
        }
    }

    private Terms terms(int scale) {
        if (lastUsed == null || lastUsed.scale != scale) {
            lastUsed = findTerms(scale);
        }
        return lastUsed;
    }

    private Terms findTerms(int scale) {
        for (Terms terms : byScale) {
            if (terms.scale == scale) {
                return terms;
            }
        }
        Terms terms = new Terms(scale);
        byScale.add(terms);
        return terms;
    }

    @Override
    public void writeResult(RowWriter out) {
        Terms only = byScale.size() == 1 && nonFinite.isEmpty() ? byScale.get(0) : null;
        if (only == null || only.count == 0 || only.overflow.signum() != 0) {
            writeAnyResult(out);
        } else if (average) {
            if (!NumericQuotients.writeAverage(only.sum, only.scale, only.count, out)) {
                writeAnyResult(out);
            }
        } else if (result == Kind.NUMERIC) {
            out.putDecimal(only.sum, only.scale);
        } else {
            out.putLong(only.sum);
        }
    }

    private void writeAnyResult(RowWriter out) {
        BigDecimal sum = null;
        long count = 0;
        for (Terms terms : byScale) {
            if (terms.count > 0) {
                sum = sum == null ? terms.total() : sum.add(terms.total());
                count += terms.count;
            }
        }
        if (!nonFinite.isEmpty()) {
            out.putDouble(nonFinite.sum());
        } else if (sum == null) {
            out.putNull();
        } else if (average) {
            out.putValue(Decimals.divide(sum, BigDecimal.valueOf(count)));
        } else if (result == Kind.NUMERIC) {
            out.putDecimal(Numerics.checked(sum));
        } else if (sum.unscaledValue().bitLength() < Long.SIZE) {
            out.putLong(sum.longValue());
        } else {
            throw result.outOfRange();
        }
    }

    @Override
    public void save(ByteSink out) {
        byScale.removeIf(terms -> terms.count == 0);
        lastUsed = null;
        out.putList(
                byScale,
                terms -> out.putUnsigned(terms.scale)
                        .putUnsigned(terms.count)
                        .putSigned(terms.sum)
                        .putBytes(terms.overflow.toByteArray()));
        nonFinite.save(out);
    }

    @Override
    public void load(ByteSource in) {
        for (int scales = in.getCount(); scales > 0; scales--) {
            Terms terms = terms(in.getCount());
            terms.count = in.getUnsigned();
            terms.sum = in.getSigned();
            terms.overflow = new BigInteger(in.getBytes());
        }
        nonFinite.load(in);
    }
}
