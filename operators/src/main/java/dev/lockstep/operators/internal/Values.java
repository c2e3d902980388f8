package dev.lockstep.operators.internal;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.BatchBuilder;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.operators.internal.stream.Operator;
import dev.lockstep.plan.internal.PlanNode;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Gives constant rows, at the version at which a view starts and never again. Stateless. */
final class Values implements Operator {
    private final Iterator<List<Expression.Literal>> rows;
    private final long version;
    private final BatchBuilder output;

    Values(PlanNode.Values plan, OptionalLong basis) {
        this.rows = basis.isPresent() ? plan.rows().iterator() : Collections.emptyIterator();
        this.version = basis.orElse(0);
        this.output = new BatchBuilder(plan.types());
    }

    @Override
    public @Nullable Batch next() {
        while (!output.isFull() && rows.hasNext()) {
            RowWriter row = new RowWriter();
            rows.next().forEach(cell -> row.putValue(cell.value()));
            output.add(row.finish(), version, 1);
        }
        return output.take();
    }
}
