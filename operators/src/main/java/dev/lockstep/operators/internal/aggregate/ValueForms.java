package dev.lockstep.operators.internal.aggregate;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The representations of one value that are present in a group, such as 2.5 and 2.50, each with its copies. SQL lets
 * any of them stand for the value. We take the one with the least bytes, so the choice does not depend on history.
 */
final class ValueForms {
    private static final class Form {
        final byte[] cells;
        long copies;

        @Nullable
        Form greater;

        Form(byte[] cells, long copies, @Nullable Form greater) {
            this.cells = cells;
            this.copies = copies;
            this.greater = greater;
        }
    }

    /** A linked list, since there is nearly always one form, and each further object is one more cache miss. */
    private @Nullable Form least;

    static ValueForms of(byte[] cells, long copies) {
        ValueForms one = new ValueForms();
        one.least = new Form(cells, copies, null);
        return one;
    }

    static ValueForms read(ByteSource in) {
        ValueForms variants = new ValueForms();
        Form last = null;
        for (int forms = in.getCount(); forms > 0; forms--) {
            Form form = new Form(in.getBytes(), in.getUnsigned(), null);
            variants.link(last, form);
            last = form;
        }
        return variants;
    }

    void add(byte[] cells, long weight) {
        Form lesser = null;
        Form form = least;
        while (form != null && Arrays.compareUnsigned(form.cells, cells) < 0) {
            lesser = form;
            form = form.greater;
        }
        if (form == null || !Arrays.equals(form.cells, cells)) {
            form = new Form(cells, 0, form);
            link(lesser, form);
        }
        form.copies = addCopies(form.copies, weight);
        if (form.copies == 0) {
            link(lesser, form.greater);
        }
    }

    static long addCopies(long copies, long weight) {
        long sum = Math.addExact(copies, weight);
        if (sum < 0) {
            throw ErrorCode.INTERNAL.error("an aggregate lost a row that it never had");
        }
        return sum;
    }

    private void link(@Nullable Form lesser, @Nullable Form greater) {
        if (lesser == null) {
            least = greater;
        } else {
            lesser.greater = greater;
        }
    }

    /** The form that stands for the value, or null if it has no copies left. */
    byte @Nullable [] chosen() {
        return least == null ? null : least.cells;
    }

    long copiesOfChosen() {
        return least == null ? 0 : least.copies;
    }

    void forEachCopy(Consumer<byte[]> action) {
        for (Form form = least; form != null; form = form.greater) {
            for (long copy = 0; copy < form.copies; copy++) {
                action.accept(form.cells);
            }
        }
    }

    ByteSink write(ByteSink out) {
        int forms = 0;
        for (Form form = least; form != null; form = form.greater) {
            forms++;
        }
        out.putUnsigned(forms);
        for (Form form = least; form != null; form = form.greater) {
            out.putBytes(form.cells).putUnsigned(form.copies);
        }
        return out;
    }
}
