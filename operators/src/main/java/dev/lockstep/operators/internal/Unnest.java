package dev.lockstep.operators.internal;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.BatchBuilder;
import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.ArrayValues;
import dev.lockstep.operators.internal.stream.Operator;
import dev.lockstep.operators.internal.stream.RowCursor;
import dev.lockstep.plan.internal.PassThrough;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Repeats each changed row once for each index of its arrays, with its weight. Stateless. */
final class Unnest implements Operator {
    private final RowCursor input;
    private final List<Integer> arrays;
    private final BatchBuilder output;
    private final RowWriter cells = new RowWriter();
    private final List<Iterator<@Nullable Object>> elements = new ArrayList<>();
    private byte[] row = {};
    private long place;

    Unnest(PassThrough.Unnest plan, Operator input) {
        this.input = new RowCursor(input);
        this.arrays = plan.arrays();
        this.output = new BatchBuilder(plan.types());
    }

    @Override
    public @Nullable Batch next() {
        while (!output.isFull() && input.hasRow()) {
            if (elements.isEmpty()) {
                openRow();
            }
            if (elements.stream().anyMatch(Iterator::hasNext)) {
                giveNextPlace();
            } else {
                elements.clear();
                input.advance();
            }
        }
        return output.take();
    }

    private void openRow() {
        row = input.encode();
        place = 0;
        for (int array : arrays) {
            Block column = input.batch().column(array);
            elements.add(
                    column.isNull(input.row())
                            ? Collections.emptyIterator()
                            : ArrayValues.elements((byte[]) column.get(input.row()))
                                    .iterator());
        }
    }

    private void giveNextPlace() {
        for (Iterator<@Nullable Object> array : elements) {
            cells.putValue(array.hasNext() ? array.next() : null);
        }
        cells.putLong(++place);
        output.add(row, cells.finish(), input.version(), input.weight());
    }
}
