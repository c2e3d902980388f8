package dev.lockstep.expressions.internal.kernel;

import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorSpecies;

/** The same loops, as many rows at a time as the processor's vectors hold. */
final class VectorKernels implements Kernels {
    private static final VectorSpecies<Long> SPECIES = LongVector.SPECIES_PREFERRED;

    @Override
    public void compare(Comparison comparison, long[] left, long[] right, int size, long[] truths) {
        // The JIT needs constant operators, so the comparison is applied as the truths of its three outcomes.
        LongVector ifGreater = LongVector.broadcast(SPECIES, comparison.truth(1, 0));
        LongVector ifEqual = LongVector.broadcast(SPECIES, comparison.truth(0, 0));
        LongVector ifLess = LongVector.broadcast(SPECIES, comparison.truth(0, 1));
        int row = 0;
        for (; row < SPECIES.loopBound(size); row += SPECIES.length()) {
            LongVector a = LongVector.fromArray(SPECIES, left, row);
            LongVector b = LongVector.fromArray(SPECIES, right, row);
            ifGreater.blend(ifEqual, a.eq(b)).blend(ifLess, a.lt(b)).intoArray(truths, row);
        }
        for (; row < size; row++) {
            truths[row] = comparison.truth(left[row], right[row]);
        }
    }

    @Override
    public int select(long[] truths, int size, int[] selected) {
        int count = 0;
        int row = 0;
        for (; row < SPECIES.loopBound(size); row += SPECIES.length()) {
            VectorMask<Long> isTrue = LongVector.fromArray(SPECIES, truths, row).eq(1);
            for (long lanes = isTrue.toLong(); lanes != 0; lanes &= lanes - 1) {
                selected[count++] = row + Long.numberOfTrailingZeros(lanes);
            }
        }
        for (; row < size; row++) {
            selected[count] = row;
            count += (int) truths[row];
        }
        return count;
    }
}
