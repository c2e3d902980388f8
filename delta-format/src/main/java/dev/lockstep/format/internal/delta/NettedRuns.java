package dev.lockstep.format.internal.delta;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Merges sorted streams of rows, adding up the weights of equal rows and dropping those that cancel. */
final class NettedRuns implements WeightedRow.Sorted {
    private record Head(WeightedRow row, WeightedRow.Sorted rest) {}

    private final PriorityQueue<Head> heads = new PriorityQueue<>(Comparator.comparing(Head::row, WeightedRow.ORDER));

    NettedRuns(List<WeightedRow.Sorted> streams) {
        streams.forEach(this::advance);
    }

    private void advance(WeightedRow.Sorted stream) {
        WeightedRow row = stream.next();
        if (row != null) {
            heads.add(new Head(row, stream));
        }
    }

    @Override
    public @Nullable WeightedRow next() {
        while (!heads.isEmpty()) {
            WeightedRow least = heads.element().row();
            long weight = 0;
            while (!heads.isEmpty() && Arrays.equals(heads.element().row().row, least.row)) {
                Head head = heads.remove();
                weight = Math.addExact(weight, head.row().weight);
                advance(head.rest());
            }
            if (weight != 0) {
                return new WeightedRow(least.key, least.row, weight);
            }
        }
        return null;
    }
}
