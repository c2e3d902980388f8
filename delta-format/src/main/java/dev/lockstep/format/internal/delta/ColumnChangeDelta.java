package dev.lockstep.format.internal.delta;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.ColumnChange;
import dev.lockstep.format.internal.row.RowKeys;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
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
    private final Sorter differences;
    private final WeightedRow.Sorted ordered;
    private Digest result = Digest.ZERO;
    private @Nullable WeightedRow upcoming;

    /** Reads both streams, each of insertions in its own order, to their end. It spills into {@code scratch}. */
    public ColumnChangeDelta(ColumnChange change, Changes oldRows, Changes newRows, Path scratch) {
        this.change = change;
        this.oldKeys = new RowKeys(change.from());
        this.newKeys = new RowKeys(change.to());
        this.differences = new Sorter(scratch);
        try (Sorter carried = new Sorter(scratch)) {
            carryAll(oldRows, carried);
            compare(carried.sorted(), newRows);
            ordered = differences.sorted();
            upcoming = ordered.next();
        } catch (RuntimeException e) {
            differences.close();
            throw e;
        }
    }

    /**
     * A revision's delta for a {@linkplain ColumnChange#typed typed} consumer, if that may hold more than the stored one.
     *
     * @param rows opens all rows of a revision
     */
    public static Optional<Changes> typed(
            ColumnChange change, long revision, LongFunction<Changes> rows, Path scratch) {
        if (change.keepsKey() && change.keepsKinds()) {
            return Optional.empty();
        }
        try (Changes before = rows.apply(revision - 1);
                Changes after = rows.apply(revision)) {
            return Optional.of(new ColumnChangeDelta(change.typed(), before, after, scratch));
        }
    }

    /** The result digest of the new rows. */
    public Digest result() {
        return result;
    }

    /** Sorts each old row to the place of its equal in the new columns. One that has none is removed. */
    private void carryAll(Changes oldRows, Sorter carried) {
        for (Change old = oldRows.next(); old != null; old = oldRows.next()) {
            byte[] row = requireNonNull(old.after());
            byte[] same = change.carry(row);
            if (same == null) {
                remove(row, old.copies());
            } else {
                carried.add(placeOf(same), row, old.copies());
            }
        }
    }

    private byte[] placeOf(byte[] newRow) {
        return new ByteSink().putRaw(newKeys.of(newRow)).putRaw(newRow).take();
    }

    private void compare(WeightedRow.Sorted carried, Changes newRows) {
        WeightedRow old = carried.next();
        for (Change next = newRows.next(); next != null; next = newRows.next()) {
            byte[] row = requireNonNull(next.after());
            byte[] place = placeOf(row);
            long unmatched = next.copies();
            result = result.plus(Digest.of(row).times(unmatched));
            for (; old != null && Arrays.compareUnsigned(old.key, place) <= 0; old = carried.next()) {
                long kept = Arrays.equals(old.key, place) ? Math.min(old.weight, unmatched) : 0;
                unmatched -= kept;
                remove(old.row, old.weight - kept);
            }
            addDifference(NEW_ORDER, newKeys.of(row), row, unmatched);
        }
        for (; old != null; old = carried.next()) {
            remove(old.row, old.weight);
        }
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
        differences.close();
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
