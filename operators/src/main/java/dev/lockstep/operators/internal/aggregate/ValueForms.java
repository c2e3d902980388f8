package dev.lockstep.operators.internal.aggregate;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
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

        Form(byte[] cells, long copies) {
            this.cells = cells;
            this.copies = copies;
        }
    }

    private final List<Form> ascending = new ArrayList<>(1);

    static ValueForms read(ByteSource in) {
        ValueForms variants = new ValueForms();
        for (int forms = in.getCount(); forms > 0; forms--) {
            variants.ascending.add(new Form(in.getBytes(), in.getUnsigned()));
        }
        return variants;
    }

    void add(byte[] cells, long weight) {
        int at = 0;
        while (at < ascending.size() && Arrays.compareUnsigned(ascending.get(at).cells, cells) < 0) {
            at++;
        }
        if (at == ascending.size() || !Arrays.equals(ascending.get(at).cells, cells)) {
            ascending.add(at, new Form(cells, 0));
        }
        Form form = ascending.get(at);
        form.copies = Math.addExact(form.copies, weight);
        if (form.copies < 0) {
            throw ErrorCode.INTERNAL.error("an aggregate lost a row that it never had");
        }
        if (form.copies == 0) {
            ascending.remove(at);
        }
    }

    /** The form that stands for the value, or null if it has no copies left. */
    byte @Nullable [] chosen() {
        return ascending.isEmpty() ? null : ascending.get(0).cells;
    }

    void forEachCopy(Consumer<byte[]> action) {
        for (Form form : ascending) {
            for (long copy = 0; copy < form.copies; copy++) {
                action.accept(form.cells);
            }
        }
    }

    ByteSink write(ByteSink out) {
        return out.putList(ascending, form -> out.putBytes(form.cells).putUnsigned(form.copies));
    }
}
