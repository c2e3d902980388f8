package dev.lockstep.operators.internal.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.operators.internal.stream.RowCursor;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.sql.internal.Flow;
import dev.lockstep.sql.internal.Scripts;
import dev.lockstep.transaction.internal.FlowTransaction;
import dev.lockstep.transaction.internal.Storage;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GroupTableTest {
    /** The sum, its counts of what is not finite, and the terms of two scales, each at the least size of an object. */
    private static final int LEAST_OUTGROWN_BYTES = 4 * 32;

    @Test
    void aSumThatOutgrowsItsArrayCountsTowardsTheMemoryOfTheGroups(@TempDir Path folder) {
        PlanNode.Aggregate plan = aggregateIn(Scripts.view("SELECT sum(x) AS total FROM t")
                .plan(Scripts.catalogOf(Flow.parse("CREATE TABLE t (x numeric PRIMARY KEY)", "flow.sql")
                        .tables()))
                .plan());
        try (Storage storage = new Storage(folder, 1 << 20, Runnable::run, 0);
                FlowTransaction transaction = storage.begin(1, 0)) {
            GroupTable groups = new GroupTable(plan, transaction.state(1));
            int group = groups.load(new byte[0]);
            groups.add(group, rowOf(plan, "1.5"));
            long flatBytes = groups.bytes();

            groups.add(group, rowOf(plan, "2.25"));
            assertThat(groups.bytes()).isGreaterThanOrEqualTo(flatBytes + LEAST_OUTGROWN_BYTES);

            groups.saveAll();
            assertThat(RowReader.valuesOf(groups.row(groups.load(new byte[0]))))
                    .containsExactly(new BigDecimal("3.75"));
            assertThat(groups.bytes()).isGreaterThanOrEqualTo(flatBytes + LEAST_OUTGROWN_BYTES);
        }
    }

    private static PlanNode.Aggregate aggregateIn(PlanNode plan) {
        return plan instanceof PlanNode.Aggregate found
                ? found
                : aggregateIn(plan.inputs().get(0));
    }

    private static RowCursor rowOf(PlanNode.Aggregate plan, String value) {
        RowCursor row =
                new RowCursor(() -> Batch.of(plan.input().types(), RowWriter.rowOf(List.of(new BigDecimal(value)))));
        assertThat(row.hasRow()).isTrue();
        return row;
    }
}
