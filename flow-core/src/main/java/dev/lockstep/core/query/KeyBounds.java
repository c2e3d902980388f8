package dev.lockstep.core.query;

import dev.lockstep.format.error.ErrorCode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A range of a view's keys. Each bound gives values for the first columns of the key, and compares only those. Keys ascend as
 * deltas do: nulls come first, and text is in code-point order whatever its collation.
 *
 * <pre>{@code
 * // With the key (region, day): the north's rows for March.
 * KeyBounds march = KeyBounds.all().from("north", LocalDate.of(2026, 3, 1)).before("north", LocalDate.of(2026, 4, 1));
 *
 * // The next page of a listing.
 * KeyBounds page = KeyBounds.all().after(last.key().toArray()).limit(50);
 * }</pre>
 *
 * @param lower the bound at the start
 * @param upper the bound at the end
 * @param isDescending whether the rows come from the end
 * @param maxRows the most rows to give
 */
public record KeyBounds(Bound lower, Bound upper, boolean isDescending, int maxRows) {
    /**
     * One end of a range.
     *
     * @param values of the first columns of the key
     * @param isInclusive whether the keys that start with these values are in the range
     */
    public record Bound(List<@Nullable Object> values, boolean isInclusive) {
        public Bound {
            values = Collections.unmodifiableList(new ArrayList<>(values));
        }
    }

    public KeyBounds {
        if (maxRows < 0) {
            throw ErrorCode.BAD_ARGUMENT.error("a limit cannot be negative");
        }
    }

    /** Every key. */
    public static KeyBounds all() {
        return prefix();
    }

    /** The keys that start with these values. */
    public static KeyBounds prefix(@Nullable Object... values) {
        Bound both = new Bound(Arrays.asList(values), true);
        return new KeyBounds(both, both, false, Integer.MAX_VALUE);
    }

    /** Replaces the lower bound: the range starts with the keys that start with these values. */
    public KeyBounds from(@Nullable Object... values) {
        return new KeyBounds(new Bound(Arrays.asList(values), true), upper, isDescending, maxRows);
    }

    /** Replaces the lower bound: the range starts after all keys that start with these values. */
    public KeyBounds after(@Nullable Object... values) {
        return new KeyBounds(new Bound(Arrays.asList(values), false), upper, isDescending, maxRows);
    }

    /** Replaces the upper bound: the range ends with the keys that start with these values. */
    public KeyBounds through(@Nullable Object... values) {
        return new KeyBounds(lower, new Bound(Arrays.asList(values), true), isDescending, maxRows);
    }

    /** Replaces the upper bound: the range ends before all keys that start with these values. */
    public KeyBounds before(@Nullable Object... values) {
        return new KeyBounds(lower, new Bound(Arrays.asList(values), false), isDescending, maxRows);
    }

    /** Gives the same range from its end. */
    public KeyBounds descending() {
        return new KeyBounds(lower, upper, true, maxRows);
    }

    /** Gives only so many rows. */
    public KeyBounds limit(int rows) {
        return new KeyBounds(lower, upper, isDescending, rows);
    }
}
