package dev.lockstep.operators.internal.aggregate;

import dev.lockstep.expressions.internal.block.SortKeys;
import dev.lockstep.format.internal.row.KeyWriter;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.transaction.internal.NodeState;
import java.util.List;

/** What all totals of one aggregate share: its state, the types of its input, and buffers. */
final class AggregateContext {
    final NodeState state;
    final List<Type> inputTypes;
    final KeyWriter keys = new KeyWriter();
    final RowWriter cells = new RowWriter();
    final SortKeys sortKeys = new SortKeys();

    AggregateContext(NodeState state, List<Type> inputTypes) {
        this.state = state;
        this.inputTypes = inputTypes;
    }
}
