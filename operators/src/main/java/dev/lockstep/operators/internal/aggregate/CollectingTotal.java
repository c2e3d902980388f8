package dev.lockstep.operators.internal.aggregate;

import static java.util.Objects.requireNonNull;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.plan.internal.AggregateCall;
import dev.lockstep.plan.internal.SortKey;
import dev.lockstep.transaction.internal.kv.KeyRange;

/** An aggregate that collects. Its items stay in the state in order, and each result is built anew from them. */
final class CollectingTotal implements Total {
    private final AggregateContext context;
    private final byte[] group;
    private final AggregateCall call;
    private final byte[] prefix;

    CollectingTotal(AggregateContext context, byte[] group, int index, AggregateCall call) {
        this.context = context;
        this.group = group;
        this.call = call;
        context.keys.putLong(index);
        this.prefix = context.keys.finish();
    }

    void add(Batch batch, int row, long weight) {
        for (SortKey key : call.order()) {
            key.write(batch.column(key.column()), row, context.sortKeys);
        }
        for (int argument : call.arguments()) {
            context.sortKeys.put(batch.column(argument), row, false, false, call.collation());
            batch.column(argument).writeCell(row, context.cells);
        }
        byte[] suffix =
                new ByteSink().putRaw(prefix).putRaw(context.sortKeys.finish()).take();
        ValueForms variants = context.state.loadOrCreate(group, suffix, ValueForms::read, ValueForms::new);
        variants.add(context.cells.finish(), weight);
        if (variants.chosen() == null) {
            context.state.remove(group, suffix);
        } else {
            context.state.set(group, suffix, variants.write(new ByteSink()).take());
        }
    }

    @Override
    public void writeResult(RowWriter out) {
        CollectedValue value = new CollectedValue(call, context.inputTypes);
        context.state.range(group, prefix, KeyRange.pastPrefix(prefix)).forEachRemaining(entry -> {
            ValueForms variants = ValueForms.read(new ByteSource(entry.value()));
            if (call.distinct()) {
                value.add(requireNonNull(variants.chosen()));
            } else {
                variants.forEachCopy(value::add);
            }
        });
        value.write(out);
    }

    @Override
    public void save(ByteSink out) {}

    @Override
    public void load(ByteSource in) {}
}
