package dev.lockstep.format.internal.delta;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.ColumnChange;
import dev.lockstep.format.internal.row.RowKeys;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The delta between all rows of a view in its old columns and all rows in its new ones. A {@code before} is in the old
 * columns and an {@code after} in the new, and a row that the change {@linkplain ColumnChange#carry carries} is on neither side.
 *
 * <p>The removals whose key has no equal under the new key come first, in the old order. The rest follows in the new order,
 * paired by key. A consumer that applies the changes in turn therefore never has two rows under one key, old or new.
 */
public final class ColumnChangeDelta implements Changes {
    private static final long BUDGET_BYTES = 16 << 20;
    private static final int OLD_ORDER = 0;
    private static final int NEW_ORDER = 1;

    private final ColumnChange change;
    private final RowKeys oldKeys;
    private final RowKeys newKeys;
    private final Sorter carried;
    private final Sorter differences;
    private Digest result = Digest.ZERO;
    private WeightedRow.@Nullable Sorted carriedInOrder;
    private @Nullable WeightedRow nextCarried;
    private WeightedRow.@Nullable Sorted ordered;
    private @Nullable WeightedRow upcoming;

    /** Give it all old rows, then all new rows, and then read it. It spills into {@code scratch}. */
    public ColumnChangeDelta(ColumnChange change, Path scratch) {
        this.change = change;
        this.oldKeys = new RowKeys(change.from());
        this.newKeys = new RowKeys(change.to());
        this.carried = new Sorter(scratch);
        this.differences = new Sorter(scratch);
    }

    /** Reads both streams of insertions to their end. The new rows must be in order. */
    public ColumnChangeDelta(ColumnChange change, Changes oldRows, Changes newRows, Path scratch) {
        this(change, scratch);
        try {
            for (Change row = oldRows.next(); row != null; row = oldRows.next()) {
                addOld(row);
            }
            for (Change row = newRows.next(); row != null; row = newRows.next()) {
                addNew(row);
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /**
     * A revision's delta for a {@linkplain ColumnChange#typed typed} consumer.
     *
     * @param rows opens all rows of a revision
     */
    public static Changes typed(ColumnChange change, long revision, LongFunction<Changes> rows, Path scratch) {
        try (Changes before = rows.apply(revision - 1);
                Changes after = rows.apply(revision)) {
            return new ColumnChangeDelta(change.typed(), before, after, scratch);
        }
    }

    /** The result digest of the new rows. */
    public Digest result() {
        return result;
    }

    /** Sorts an old row to the place of its equal in the new columns. One that has none is removed. */
    public void addOld(Change insertion) {
        byte[] row = requireNonNull(insertion.after());
        byte[] same = change.carry(row);
        if (same == null) {
            remove(row, insertion.copies());
        } else {
            carried.add(placeOf(newKeys.of(same), same), row, insertion.copies());
        }
    }

    /** Takes the new rows in their order. */
    public void addNew(Change insertion) {
        byte[] row = requireNonNull(insertion.after());
        byte[] key = newKeys.of(row);
        result = result.plus(Digest.of(row).times(insertion.copies()));
        addDifference(NEW_ORDER, key, row, passCarried(placeOf(key, row), insertion.copies()));
    }

    private static byte[] placeOf(byte[] key, byte[] row) {
        return new ByteSink().putRaw(key).putRaw(row).take();
    }

    /**
     * Removes the old rows up to a place, or to their end, but keeps so many copies of the one at that place. Gives how many of
     * those were missing.
     */
    private long passCarried(byte @Nullable [] place, long copies) {
        if (carriedInOrder == null) {
            carriedInOrder = carried.sorted();
            nextCarried = carriedInOrder.next();
        }
        long missing = copies;
        while (nextCarried != null && (place == null || Arrays.compareUnsigned(nextCarried.key, place) <= 0)) {
            long kept = Arrays.equals(nextCarried.key, place) ? Math.min(nextCarried.weight, missing) : 0;
            missing -= kept;
            remove(nextCarried.row, nextCarried.weight - kept);
            nextCarried = carriedInOrder.next();
        }
        return missing;
    }

    private void remove(byte[] oldRow, long copies) {
        if (copies == 0) {
            return;
        }
        byte[] sameKey = change.carryKey(oldRow);
        if (sameKey == null) {
            addDifference(OLD_ORDER, oldKeys.of(oldRow), oldRow, -copies);
        } else {
            addDifference(NEW_ORDER, newKeys.of(sameKey), oldRow, -copies);
        }
    }

    /** The last byte puts a key's removals before its insertion, and keeps equal bytes of the two sides from cancelling. */
    private void addDifference(int part, byte[] key, byte[] row, long weight) {
        if (weight != 0) {
            ByteSink place = new ByteSink().putByte(part).putRaw(key).putByte(weight < 0 ? 0 : 1);
            differences.add(place.take(), row, weight);
        }
    }

    @Override
    public @Nullable Change next() {
        if (ordered == null) {
            passCarried(null, 0);
            carried.close();
            ordered = differences.sorted();
            upcoming = ordered.next();
        }
        WeightedRow first = upcoming;
        if (first == null) {
            return null;
        }
        WeightedRow second = ordered.next();
        if (second != null && isReplacement(first, second)) {
            upcoming = ordered.next();
            return new Change(first.row, second.row, 1);
        }
        upcoming = second;
        return Change.of(first.row, first.weight);
    }

    private boolean isReplacement(WeightedRow first, WeightedRow second) {
        return change.to().key().isPresent()
                && first.weight < 0
                && second.weight > 0
                && Arrays.equals(first.key, 0, first.key.length - 1, second.key, 0, second.key.length - 1);
    }

    @Override
    public void close() {
        try (carried) {
            differences.close();
        }
    }

    /** Sorts rows by keys that are given with them. */
    private static final class Sorter implements AutoCloseable {
        private final Consolidator entries;

        Sorter(Path scratch) {
            entries = new Consolidator(entry -> new ByteSource(entry).getBytes(), false, scratch, BUDGET_BYTES);
        }

        void add(byte[] key, byte[] row, long weight) {
            entries.add(new ByteSink().putBytes(key).putRaw(row).take(), weight);
        }

        WeightedRow.Sorted sorted() {
            WeightedRow.Sorted sorted = entries.sorted();
            return () -> {
                WeightedRow entry = sorted.next();
                if (entry == null) {
                    return null;
                }
                ByteSource parts = new ByteSource(entry.row);
                return new WeightedRow(parts.getBytes(), parts.getRemaining(), entry.weight);
            };
        }

        @Override
        public void close() {
            entries.close();
        }
    }
}
