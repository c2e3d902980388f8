package dev.lockstep.operators.internal;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.BatchBuilder;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.operators.internal.stream.Operator;
import dev.lockstep.operators.internal.stream.RowCursor;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.transaction.internal.NodeState;
import dev.lockstep.transaction.internal.kv.Entry;
import java.util.Arrays;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * LIMIT, OFFSET and DISTINCT ON. Each partition has a cut, which is the position in its order after the first k rows.
 * A changed row counts at once if it lies before the cut. The cut then moves, row by row, until the right number lie
 * before it, so a change costs only the rows that enter or leave the result.
 *
 * <p>State: all rows in order, each with its copies and those of them before the cut; and for each partition its cut.
 */
final class TopK implements Operator {
    /** The suffix of a partition's cut, which sorts before all rows. */
    private static final byte[] CUT = {};

    private static final byte[] FIRST_ROW = {0};

    /** A stored row. Its suffix is its sort key and then its cells. */
    private record Held(int keyLength, long copies, long inside) {
        static Held read(ByteSource in) {
            return new Held(in.getCount(), in.getUnsigned(), in.getUnsigned());
        }
    }

    private final PassThrough.TopK plan;
    private final RowCursor input;
    private final int[] partitionColumns;
    private final NodeState state;
    private final BatchBuilder output;
    private @Nullable Partition open;

    TopK(PassThrough.TopK plan, Operator input, NodeState state) {
        this.plan = plan;
        this.input = new RowCursor(input);
        this.partitionColumns = RowCursor.indexes(plan.partition());
        this.state = state;
        this.output = new BatchBuilder(plan.types());
    }

    @Override
    public @Nullable Batch next() {
        while (!output.isFull() && (open != null || input.hasRow())) {
            Partition partition = open == null ? new Partition(input.key(partitionColumns), input.version()) : open;
            open = partition;
            // An update is a removal and an insertion, so the cut is moved only after both.
            if (input.hasRow()
                    && input.version() == partition.version
                    && Arrays.equals(input.key(partitionColumns), partition.key)) {
                partition.absorb(input.sortKey(plan.order()), input.encode(), input.weight());
                input.advance();
            } else if (!partition.moveCut()) {
                partition.save();
                open = null;
            }
        }
        return output.take();
    }

    private final class Partition {
        final byte[] key;
        final long version;

        /** Rows before this suffix are wholly inside, and rows after it wholly outside. */
        byte[] cut = FIRST_ROW;

        long inside;

        @Nullable
        Iterator<Entry> crossing;

        Partition(byte[] key, long version) {
            this.key = key;
            this.version = version;
            byte[] stored = state.get(key, CUT);
            if (stored != null) {
                ByteSource in = new ByteSource(stored);
                inside = in.getUnsigned();
                cut = in.getRemaining();
            }
        }

        void absorb(byte[] sortKey, byte[] row, long weight) {
            byte[] suffix =
                    new ByteSink().putRaw(FIRST_ROW).putRaw(sortKey).putRaw(row).take();
            Held before = state.loadOrCreate(key, suffix, Held::read, () -> new Held(suffix.length - row.length, 0, 0));
            long copies = Math.addExact(before.copies, weight);
            boolean isInside = Arrays.compareUnsigned(suffix, cut) < 0;
            change(suffix, before, copies, isInside ? copies : Math.min(copies, before.inside));
        }

        /** Takes the cut to the next row, if it must move and can. */
        boolean moveCut() {
            long room = plan.count() - inside;
            if (room == 0) {
                return false;
            } else if (crossing == null) {
                crossing = room > 0
                        ? state.range(key, cut, null)
                        : state.reverseRange(key, FIRST_ROW, Arrays.copyOf(cut, cut.length + 1));
            }
            if (!crossing.hasNext()) {
                return false;
            }
            Entry entry = crossing.next();
            Held held = Held.read(new ByteSource(entry.value()));
            long moved = Math.max(-held.inside, Math.min(room, held.copies - held.inside));
            cut = entry.key();
            if (moved != 0) {
                change(cut, held, held.copies, held.inside + moved);
            }
            return true;
        }

        private void change(byte[] suffix, Held before, long copies, long copiesInside) {
            long entered = copiesInside - before.inside;
            long weight = plan.skips() ? copies - before.copies - entered : entered;
            inside = Math.addExact(inside, entered);
            if (weight != 0) {
                output.add(Arrays.copyOfRange(suffix, before.keyLength, suffix.length), version, weight);
            }
            if (copies == 0) {
                state.remove(key, suffix);
            } else {
                state.set(
                        key,
                        suffix,
                        new ByteSink()
                                .putUnsigned(before.keyLength)
                                .putUnsigned(copies)
                                .putUnsigned(copiesInside)
                                .take());
            }
        }

        void save() {
            if (inside == 0) {
                state.remove(key, CUT);
            } else {
                state.set(key, CUT, ByteSink.prefixed(inside, cut));
            }
        }
    }
}
