package dev.lockstep.format.internal.delta;

import dev.lockstep.format.error.ErrorCode;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Turns sorted net rows into changes: one for each key if the view has a key, and otherwise one for each row. */
final class PairedChanges implements Changes {
    private final WeightedRow.Sorted rows;
    private final boolean keyed;
    private @Nullable WeightedRow upcoming;

    PairedChanges(WeightedRow.Sorted rows, boolean keyed) {
        this.rows = rows;
        this.keyed = keyed;
        this.upcoming = rows.next();
    }

    @Override
    public @Nullable Change next() {
        WeightedRow first = upcoming;
        if (first == null) {
            return null;
        }
        if (!keyed) {
            upcoming = rows.next();
            return Change.of(first.row, first.weight);
        }
        byte[] before = null;
        byte[] after = null;
        while (upcoming != null && Arrays.equals(upcoming.key, first.key)) {
            if (upcoming.weight == -1 && before == null) {
                before = upcoming.row;
            } else if (upcoming.weight == 1 && after == null) {
                after = upcoming.row;
            } else {
                throw ErrorCode.INTERNAL.error("two rows of a view have the same key");
            }
            upcoming = rows.next();
        }
        return new Change(before, after, 1);
    }
}
