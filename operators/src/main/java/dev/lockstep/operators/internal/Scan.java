package dev.lockstep.operators.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.BatchBuilder;
import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.Tag;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.stream.Operator;
import dev.lockstep.operators.internal.stream.RowCursor;
import dev.lockstep.operators.internal.stream.WeightedErrors;
import dev.lockstep.plan.internal.PlanNode;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns an input's changes into weighted rows of the columns that the view reads: minus the old row, plus the new.
 * Stateless. An update of other columns gives nothing, and a missing or undecodable cell in a column that is read is
 * an error.
 */
final class Scan implements Operator {
    private final PlanNode.Scan plan;
    private final int[] columns;
    private final VersionedChanges changes;
    private final WeightedErrors faults;
    private final List<Type> types;
    private final RowReader reader = new RowReader();
    private final RowReader other = new RowReader();
    private final BatchBuilder wholeRows = new BatchBuilder(List.of());

    Scan(PlanNode.Scan plan, VersionedChanges changes, WeightedErrors faults) {
        this.plan = plan;
        this.columns = RowCursor.indexes(plan.columns());
        this.changes = changes;
        this.faults = faults;
        this.types = plan.types();
    }

    @Override
    public @Nullable Batch next() {
        for (Batch whole = nextWholeRows(); whole != null; whole = nextWholeRows()) {
            Batch narrow = narrow(whole);
            if (narrow.size() > 0) {
                return narrow;
            }
        }
        return null;
    }

    private @Nullable Batch nextWholeRows() {
        Change change;
        while (!wholeRows.isFull() && (change = changes.next()) != null) {
            byte[] before = change.before();
            byte[] after = change.after();
            if (before != null && after != null && readsTheSame(before, after)) {
                continue;
            }
            if (before != null) {
                wholeRows.add(before, changes.version(), -change.copies());
            }
            if (after != null) {
                wholeRows.add(after, changes.version(), change.copies());
            }
        }
        return wholeRows.take();
    }

    private boolean readsTheSame(byte[] before, byte[] after) {
        reader.wrap(before);
        other.wrap(after);
        int passed = 0;
        for (int column : columns) {
            reader.skip(column - passed);
            other.skip(column - passed);
            if (!reader.next().isKnown()
                    || !other.next().isKnown()
                    || !Arrays.equals(
                            before, reader.cellStart(), reader.cellEnd(), after, other.cellStart(), other.cellEnd())) {
                return false;
            }
            passed = column + 1;
        }
        return true;
    }

    private Batch narrow(Batch whole) {
        Block[] blocks = new Block[columns.length];
        Arrays.setAll(blocks, column -> Block.of(types.get(column).layout(), whole.size()));
        int[] sound = new int[whole.size()];
        int count = 0;
        for (int row = 0; row < sound.length; row++) {
            sound[count] = row;
            count += read(whole, row, blocks) ? 1 : 0;
        }
        return whole.withColumns(blocks).select(sound, count);
    }

    private boolean read(Batch whole, int row, Block[] blocks) {
        reader.wrap(whole.encoded(row));
        int passed = 0;
        for (int i = 0; i < columns.length; i++) {
            reader.skip(columns[i] - passed);
            passed = columns[i] + 1;
            Tag tag = reader.next();
            if (tag == Tag.NULL) {
                blocks[i].setNull(row);
            } else if (tag.isKnown()) {
                blocks[i].read(row, reader);
            } else {
                faults.add(
                        gap(whole.encoded(row), columns[i]), whole.encoded(row), whole.version(row), whole.weight(row));
                return false;
            }
        }
        return true;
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
