package dev.lockstep.expressions.internal.kernel;

/** Plain loops without branches on the data. */
final class PortableKernels implements Kernels {
    @Override
    public void compare(Comparison comparison, long[] left, long[] right, int size, long[] truths) {
        for (int row = 0; row < size; row++) {
            truths[row] = comparison.truth(left[row], right[row]);
        }
    }

    @Override
    public int select(long[] truths, int size, int[] selected) {
        int count = 0;
        for (int row = 0; row < size; row++) {
            selected[count] = row;
            count += (int) truths[row];
        }
        return count;
    }
}
