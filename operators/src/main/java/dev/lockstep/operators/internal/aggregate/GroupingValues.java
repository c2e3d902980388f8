package dev.lockstep.operators.internal.aggregate;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.operators.internal.stream.RowCursor;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The grouping values of each group of a {@link GroupTable}, and its number of rows. Where equal values can have several forms,
 * each group has its {@link ValueForms}. Otherwise it has one form, which lies in arrays.
 */
final class GroupingValues {
    private final int[] columns;
    private final boolean haveVariants;
    private byte[] @Nullable [] cells = {};
    private long[] copies = {};
    private @Nullable ValueForms[] variants = {};

    GroupingValues(int[] columns, boolean haveVariants) {
        this.columns = columns;
        this.haveVariants = haveVariants;
    }

    void grow(int groups) {
        cells = Arrays.copyOf(cells, groups);
        copies = Arrays.copyOf(copies, groups);
        variants = Arrays.copyOf(variants, haveVariants ? groups : 0);
    }

    void open(int group, @Nullable ByteSource stored) {
        ValueForms forms = stored == null ? new ValueForms() : ValueForms.read(stored);
        cells[group] = forms.chosen();
        copies[group] = forms.copiesOfChosen();
        if (haveVariants) {
            variants[group] = forms;
        }
    }

    /** Takes the row on which a cursor stands. */
    void add(int group, RowCursor input) {
        if (haveVariants) {
            ValueForms forms = requireNonNull(variants[group]);
            forms.add(input.encode(columns), input.weight());
            cells[group] = forms.chosen();
            return;
        }
        long before = copies[group];
        copies[group] = ValueForms.addCopies(before, input.weight());
        if (before == 0 || copies[group] == 0) {
            cells[group] = copies[group] == 0 ? null : input.encode(columns);
        }
    }

    /** The cells that stand for a group, or null while it has no rows. */
    byte @Nullable [] of(int group) {
        return cells[group];
    }

    /** The group must have rows. */
    void save(int group, ByteSink out) {
        (haveVariants ? requireNonNull(variants[group]) : ValueForms.of(requireNonNull(cells[group]), copies[group]))
                .write(out);
    }

    /** Reads a group's values into the processor's cache. */
    int touch(int group) {
        byte[] own = cells[group];
        return (int) copies[group] + (own == null ? 0 : own.length);
    }
}
