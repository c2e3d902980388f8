package dev.lockstep.operators.internal.aggregate;

import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.transaction.internal.kv.Entry;
import dev.lockstep.transaction.internal.kv.KeyRange;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The distinct values of one call in one group, in order. They stay in the state, since they may be many. */
final class ValueSet {
    /** What adding copies did to a value: its key, and the form that stood for it before and after, if any. */
    @SuppressWarnings("ArrayRecordComponent") // The arrays are never modified, and steps are not compared.
    record Step(byte[] key, byte @Nullable [] before, byte @Nullable [] after) {}

    private final AggregateContext context;
    private final byte[] group;
    private final int call;
    private final TextOrder order;

    ValueSet(AggregateContext context, byte[] group, int call, TextOrder order) {
        this.order = order;
        this.context = context;
        this.group = group;
        this.call = call;
    }

    Step add(Block values, int row, long weight) {
        context.keys.putLong(call);
        values.writeKey(row, context.keys, order);
        byte[] key = context.keys.finish();
        values.writeCell(row, context.cells);
        ValueForms variants = context.state.loadOrCreate(group, key, ValueForms::read, ValueForms::new);
        byte[] before = variants.chosen();
        variants.add(context.cells.finish(), weight);
        if (variants.chosen() == null) {
            context.state.remove(group, key);
        } else {
            context.state.set(group, key, variants.write(new ByteSink()).take());
        }
        return new Step(key, before, variants.chosen());
    }

    /** The nearest value above or below a key that is no longer in the set, as a step that would add it. */
    @Nullable
    Step nearest(byte[] key, boolean above) {
        context.keys.putLong(call);
        byte[] first = context.keys.finish();
        Iterator<Entry> beyond = above
                ? context.state.range(group, key, KeyRange.pastPrefix(first))
                : context.state.reverseRange(group, first, key);
        if (!beyond.hasNext()) {
            return null;
        }
        Entry entry = beyond.next();
        return new Step(
                entry.key(),
                null,
                ValueForms.read(new ByteSource(entry.value())).chosen());
    }
}
