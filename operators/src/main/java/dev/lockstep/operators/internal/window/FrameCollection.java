package dev.lockstep.operators.internal.window;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.aggregate.CollectedValue;
import dev.lockstep.plan.internal.AggregateCall;
import java.util.ArrayDeque;
import java.util.List;

/** An aggregate that holds all values of the frame, in the query's order. */
final class FrameCollection implements FrameTotal {
    private final AggregateCall call;
    private final List<Type> inputTypes;
    private final boolean reversed;
    private final ArrayDeque<byte[]> items = new ArrayDeque<>();
    private final RowWriter cells = new RowWriter();

    FrameCollection(AggregateCall call, List<Type> inputTypes, boolean reversed) {
        this.call = call;
        this.inputTypes = inputTypes;
        this.reversed = reversed;
    }

    @Override
    public void add(WindowRow row) {
        call.arguments().forEach(argument -> row.columns().column(argument).writeCell(0, cells));
        items.addLast(cells.finish());
    }

    @Override
    public void remove(WindowRow row) {
        items.removeFirst();
    }

    @Override
    public void writeResult(RowWriter out) {
        CollectedValue value = new CollectedValue(call, inputTypes);
        (reversed ? items.descendingIterator() : items.iterator()).forEachRemaining(value::add);
        value.write(out);
    }

    @Override
    public void save(ByteSink out) {
        out.putList(items, out::putBytes);
    }

    @Override
    public void load(ByteSource in) {
        items.addAll(in.getList(in::getBytes));
    }
}
