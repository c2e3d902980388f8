package dev.lockstep.flink.internal.exchange;

import dev.lockstep.flink.internal.state.Shards;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.plan.internal.stage.Stage;
import dev.lockstep.plan.internal.stage.Stage.Spread;
import java.util.List;
import java.util.Optional;

/** Finds the shard in which a stage keeps the state that a row of one of its inputs will meet. */
public final class ShardRouter {
    private final Stage stage;
    private final RowKeys keys;
    private final RowKeys buckets;
    private final RowWriter cells = new RowWriter();

    public ShardRouter(Stage stage, Stage.Port input) {
        List<Column> columns = input.relation().schema().columns();
        this.stage = stage;
        this.keys = new RowKeys(new Schema(columns, Optional.of(input.key())));
        this.buckets = new RowKeys(new Schema(
                columns, Optional.of(stage.spread() == Spread.BY_BUCKET ? List.of(columns.size() - 1) : List.of())));
    }

    /** The row as the stage takes it. */
    public byte[] complete(byte[] row) {
        if (stage.spread() != Spread.BY_BUCKET) {
            return row;
        }
        cells.putCells(row, 0, row.length);
        cells.putLong(Shards.holding(keys.of(row)));
        return cells.finish();
    }

    public int shardOf(byte[] completeRow) {
        return switch (stage.spread()) {
            case BY_KEY -> Shards.holding(keys.of(completeRow));
            case BY_ROW -> Shards.holding(completeRow);
            case BY_BUCKET -> Shards.holding(buckets.of(completeRow));
            case SINGLE -> Shards.holding(stage);
            case IN_PLACE -> throw new IllegalStateException("the rows of a stateless stage do not travel");
        };
    }
}
