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
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * SUM and AVG of integers and numerics. Terms are added up for each scale apart, so the result has the scale of the
 * live terms, as in PostgreSQL, whatever was once among them.
 */
final class ExactSum implements FlatAccumulator {
    /** The terms of one scale. Their unscaled sum is a long, plus what overflowed it. */
    private static final class Terms {
        int scale;
        long count;
        long sum;
        BigInteger overflow = BigInteger.ZERO;
        final @Nullable Terms others;

        Terms(int scale, @Nullable Terms others) {
            this.scale = scale;
            this.others = others;
        }

        void add(long unscaled, long weight) {
            if (canAdd(sum, unscaled, weight)) {
                sum += unscaled * weight;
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

    // The words of the flat state, which has the terms of one scale.
    private static final int SCALE = 0;
    private static final int COUNT = 1;
    private static final int SUM = 2;

    private static final byte[] NO_OVERFLOW = BigInteger.ZERO.toByteArray();

    private final boolean average;
    private final Kind result;

    private final NonFiniteCounts nonFinite = new NonFiniteCounts();
    /** A linked list, since there is nearly always one scale. */
    private @Nullable Terms byScale;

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

    private static boolean canAdd(long sum, long unscaled, long weight) {
        long product = unscaled * weight;
        long next = sum + product;
        return Math.multiplyHigh(unscaled, weight) == product >> 63 && ((sum ^ next) & (product ^ next)) >= 0;
    }

    @Override
    public int words() {
        return SUM + 1;
    }

    @Override
    public boolean addFlat(long[] words, int at, Block values, int row, long weight) {
        if (values instanceof LongBlock integers) {
            return addFlat(words, at, integers.values()[row], 0, weight);
        }
        return values instanceof DecimalBlock decimals
                && decimals.isNarrow(row)
                && addFlat(words, at, decimals.unscaled(row), decimals.scale(row), weight);
    }

    private static boolean addFlat(long[] words, int at, long unscaled, int scale, long weight) {
        boolean isEmpty = (words[at + COUNT] | words[at + SUM]) == 0;
        if ((words[at + SCALE] != scale && !isEmpty) || !canAdd(words[at + SUM], unscaled, weight)) {
            return false;
        }
        words[at + SCALE] = scale;
        words[at + COUNT] = Math.addExact(words[at + COUNT], weight);
        words[at + SUM] += unscaled * weight;
        return true;
    }

    @Override
    public void unpack(long[] words, int at) {
        byScale = byScale == null ? new Terms(0, null) : byScale;
        byScale.scale = (int) words[at + SCALE];
        byScale.count = words[at + COUNT];
        byScale.sum = words[at + SUM];
    }

    @Override
    public boolean pack(long[] words, int at) {
        Terms only = narrowTerms();
        if (only != null) {
            words[at + SCALE] = only.scale;
            words[at + COUNT] = only.count;
            words[at + SUM] = only.sum;
        }
        return only != null;
    }

    /** The terms, if they are all finite, of one scale and within a long. */
    private @Nullable Terms narrowTerms() {
        return byScale != null && byScale.others == null && byScale.overflow.signum() == 0 && nonFinite.isEmpty()
                ? byScale
                : null;
    }

    private Terms terms(int scale) {
        for (Terms terms = byScale; terms != null; terms = terms.others) {
            if (terms.scale == scale) {
                return terms;
            }
        }
        if (byScale != null && byScale.count == 0 && byScale.sum == 0 && byScale.overflow.signum() == 0) {
            byScale.scale = scale;
        } else {
            byScale = new Terms(scale, byScale);
        }
        return byScale;
    }

    @Override
    public void writeResult(RowWriter out) {
        Terms only = narrowTerms();
        if (only == null || only.count == 0) {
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
        for (Terms terms = byScale; terms != null; terms = terms.others) {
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
        int scales = 0;
        for (Terms terms = byScale; terms != null; terms = terms.others) {
            scales += terms.count == 0 ? 0 : 1;
        }
        out.putUnsigned(scales);
        for (Terms terms = byScale; terms != null; terms = terms.others) {
            if (terms.count != 0) {
                out.putUnsigned(terms.scale)
                        .putUnsigned(terms.count)
                        .putSigned(terms.sum)
                        .putBytes(terms.overflow.signum() == 0 ? NO_OVERFLOW : terms.overflow.toByteArray());
            }
        }
        nonFinite.save(out);
    }

    @Override
    public void load(ByteSource in) {
        for (int scales = in.getCount(); scales > 0; scales--) {
            Terms terms = terms(in.getCount());
            terms.count = in.getUnsigned();
            terms.sum = in.getSigned();
            byte[] overflow = in.getBytes();
            terms.overflow = Arrays.equals(overflow, NO_OVERFLOW) ? BigInteger.ZERO : new BigInteger(overflow);
        }
        nonFinite.load(in);
    }
}
