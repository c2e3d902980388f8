package dev.lockstep.operators.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.row.Tag;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.block.Batch;
import dev.lockstep.operators.internal.block.BatchBuilder;
import dev.lockstep.operators.internal.plan.Plan;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Turns an input's changes into weighted rows of the columns that the view reads: minus the old row, plus the new.
 * Stateless. An update of other columns gives nothing, and a gap in a column that is read is an error.
 */
final class Scan implements Operator {
    private final Plan.Scan plan;
    private final int[] columns;
    private final VersionedChanges changes;
    private final Faults faults;
    private final BatchBuilder output;
    private final RowReader reader = new RowReader();
    private final RowWriter writer = new RowWriter();

    Scan(Plan.Scan plan, VersionedChanges changes, Faults faults) {
        this.plan = plan;
        this.columns = plan.columns().stream().mapToInt(Integer::intValue).toArray();
        this.changes = changes;
        this.faults = faults;
        this.output = new BatchBuilder(plan.types());
    }

    @Override
    public @Nullable Batch next() {
        Change change;
        while (!output.isFull() && (change = changes.next()) != null) {
            byte[] before = narrow(change.before(), -change.copies());
            byte[] after = narrow(change.after(), change.copies());
            if (Arrays.equals(before, after)) {
                continue;
            }
            if (before != null) {
                output.add(before, changes.version(), -change.copies());
            }
            if (after != null) {
                output.add(after, changes.version(), change.copies());
            }
        }
        return output.take();
    }

    private byte @Nullable [] narrow(byte @Nullable [] row, long weight) {
        if (row == null) {
            return null;
        }
        reader.wrap(row);
        int at = -1;
        // Neighbouring cells are copied together.
        int from = 0;
        int to = 0;
        for (int column : columns) {
            for (; at < column; at++) {
                reader.next();
            }
            if (!reader.tag().isKnown()) {
                writer.finish();
                faults.add(gap(row, column), row, changes.version(), weight);
                return null;
            }
            if (reader.cellStart() != to) {
                writer.putCells(row, from, to - from);
                from = reader.cellStart();
            }
            to = reader.cellEnd();
        }
        writer.putCells(row, from, to - from);
        return writer.finish();
    }

    private LockstepException gap(byte[] row, int column) {
        Schema schema = plan.relation().schema();
        String message = reader.tag() == Tag.UNDECODABLE
                ? "the column was captured as " + schema.columns().get(column).type()
                        + ", and the source has since changed it or sent what it cannot hold"
                        + limitOf(schema.columns().get(column).type()) + ": "
                        + new String(reader.asBytes(), UTF_8)
                : "the source sent no value for a column that the view reads";
        return ErrorCode.VALUE_UNAVAILABLE
                .error(message.length() > 260 ? message.substring(0, 260) + "..." : message)
                .with(Fact.TABLE, plan.relation().name())
                .with(Fact.KEY, schema.key().isPresent() ? new RowKeys(schema).describe(row) : null)
                .with(Fact.COLUMN, schema.names().get(column));
    }

    private static String limitOf(Type type) {
        return type.kind() == Kind.ARRAY
                ? " (an array has one dimension and starts at 1)"
                : type.kind() == Kind.INTERVAL
                        ? " (an interval is finite, and needs interval.handling.mode=string)"
                        : "";
    }
}
