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
    private final Group.Shape shape;
    private final byte[] group;
    private final AggregateCall call;
    private final byte[] prefix;

    CollectingTotal(Group.Shape shape, byte[] group, int index, AggregateCall call) {
        this.shape = shape;
        this.group = group;
        this.call = call;
        shape.keys.putLong(index);
        this.prefix = shape.keys.finish();
    }

    void add(Batch batch, int row, long weight) {
        for (SortKey key : call.order()) {
            key.write(batch.column(key.column()), row, shape.sortKeys);
        }
        for (int argument : call.arguments()) {
            shape.sortKeys.put(batch.column(argument), row, false, false, call.collation());
            batch.column(argument).writeCell(row, shape.cells);
        }
        byte[] suffix =
                new ByteSink().putRaw(prefix).putRaw(shape.sortKeys.finish()).take();
        ValueForms variants = shape.state.loadOrCreate(group, suffix, ValueForms::read, ValueForms::new);
        variants.add(shape.cells.finish(), weight);
        if (variants.chosen() == null) {
            shape.state.remove(group, suffix);
        } else {
            shape.state.set(group, suffix, variants.write(new ByteSink()).take());
        }
    }

    @Override
    public void writeResult(RowWriter out) {
        CollectedValue value = new CollectedValue(call, shape.inputTypes);
        shape.state.range(group, prefix, KeyRange.pastPrefix(prefix)).forEachRemaining(entry -> {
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
