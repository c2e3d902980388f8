package dev.lockstep.plan.internal;

import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** What {@code now()} reads: a relation of one row, which holds the time of the version. */
public final class ClockRelation {
    public static final Relation RELATION = new Relation(
            new RelationName("pg_catalog", "clock"),
            new Schema(List.of(new Column("now()", Type.of(Kind.TIMESTAMPTZ), false)), Optional.of(List.of())));

    public static final PlanNode SCAN = new PlanNode.Scan(RELATION, List.of(0));

    private ClockRelation() {}

    public static byte[] rowAt(Instant time) {
        return RowWriter.rowOf(List.of(time.getEpochSecond() * 1_000_000 + time.getNano() / 1000));
    }
}
