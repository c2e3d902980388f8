package dev.lockstep.operators.internal.aggregate;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;

/** Counts the NaNs and infinities among the terms of a sum, which no subtraction could take back. */
final class NonFiniteCounts {
    private long nans;
    private long infinities;
    private long minusInfinities;

    void add(double value, long weight) {
        if (Double.isNaN(value)) {
            nans += weight;
        } else if (value > 0) {
            infinities += weight;
        } else {
            minusInfinities += weight;
        }
    }

    boolean isEmpty() {
        return (nans | infinities | minusInfinities) == 0;
    }

    /** The sum and the average alike, if this is not empty. */
    double sum() {
        if (nans > 0 || (infinities > 0 && minusInfinities > 0)) {
            return Double.NaN;
        }
        return infinities > 0 ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY;
    }

    void save(ByteSink out) {
        out.putUnsigned(nans).putUnsigned(infinities).putUnsigned(minusInfinities);
    }

    void load(ByteSource in) {
        nans = in.getUnsigned();
        infinities = in.getUnsigned();
        minusInfinities = in.getUnsigned();
    }
}
