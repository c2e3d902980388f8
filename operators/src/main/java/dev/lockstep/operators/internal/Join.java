package dev.lockstep.operators.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.BatchBuilder;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.operators.internal.stream.KeyLookahead;
import dev.lockstep.operators.internal.stream.Operator;
import dev.lockstep.operators.internal.stream.RowCursor;
import dev.lockstep.operators.internal.stream.RowFilter;
import dev.lockstep.operators.internal.stream.WeightedErrors;
import dev.lockstep.plan.internal.JoinKey;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.transaction.internal.NodeState;
import dev.lockstep.transaction.internal.kv.Entry;
import dev.lockstep.transaction.internal.kv.ShortPartition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Every kind of join, by one rule: a changed row meets the other side's present rows of its key, giving each pair with
 * the product of their weights, and then joins its own side's rows. Changes take turns, so two in one version meet
 * exactly once.
 *
 * <p>State: each side's rows under their key, with their copies. A side that keeps its unmatched rows also counts each
 * row's matches, and the row is there padded with nulls while that count is zero. A row whose key can match nothing is not stored.
 */
final class Join implements Operator {
    /** One input with its stored rows. */
    private static final class Side {
        final RowCursor input;
        final KeyLookahead keys;
        final int[] columnsThatRejectNull;
        final NodeState rows;

        final boolean keepsUnmatched;
        final byte[] nulls;
        private byte @Nullable [] lastKey;
        private @Nullable ShortPartition lastScan;

        Side(
                Operator input,
                PlanNode plan,
                List<JoinKey> keys,
                ToIntFunction<JoinKey> column,
                NodeState rows,
                NodeState otherRows,
                boolean keepsUnmatched) {
            this.input = new RowCursor(input);
            this.keys = new KeyLookahead(
                    this.input,
                    keys.stream().mapToInt(column).toArray(),
                    part -> TextOrder.CODE_POINT,
                    otherRows::prefetchScans);
            this.columnsThatRejectNull = keys.stream()
                    .filter(key -> !key.nullsMatch())
                    .mapToInt(column)
                    .toArray();
            this.rows = rows;

            this.keepsUnmatched = keepsUnmatched;
            this.nulls = RowWriter.rowOf(Collections.nCopies(plan.types().size(), null));
        }

        /** The two rows of an update mostly come with one array as their key, and then share a read. */
        Iterator<Entry> scan(byte[] key) {
            if (lastScan != null && key == lastKey) {
                return lastScan.again();
            }
            Iterator<Entry> stored = rows.scan(key);
            lastKey = key;
            lastScan = stored instanceof ShortPartition whole ? whole : null;
            return stored;
        }

        void add(byte[] key, byte[] row, long copies) {
            lastScan = null;
            rows.add(key, row, copies);
        }

        void store(byte[] key, byte[] row, Counts counts) {
            lastScan = null;

            if (counts.copies == 0) {
                rows.remove(key, row);
            } else {
                rows.set(
                        key,
                        row,
                        new ByteSink()
                                .putUnsigned(counts.copies)
                                .putUnsigned(counts.matches)
                                .take());
            }
        }
    }

    private record Counts(long copies, long matches) {
        static final Counts NONE = new Counts(0, 0);

        /** A side that does not keep its unmatched rows stores only the copies. */
        static Counts read(ByteSource in) {
            return new Counts(in.getUnsigned(), in.hasRemaining() ? in.getUnsigned() : 0);
        }

        static Counts of(Entry stored) {
            return read(new ByteSource(stored.value()));
        }
    }

    private final Side left;
    private final Side right;
    private final List<RowCursor> inputs;
    private final @Nullable RowFilter condition;
    private final BatchBuilder candidateRows;
    private final BatchBuilder output;
    private @Nullable Probe probe;

    Join(
            PlanNode.Join plan,
            Operator left,
            Operator right,
            NodeState leftRows,
            NodeState rightRows,
            WeightedErrors faults) {
        this.left = new Side(
                left,
                plan.left(),
                plan.keys(),
                JoinKey::left,
                leftRows,
                rightRows,
                plan.kind().keepsLeft());
        this.right = new Side(
                right,
                plan.right(),
                plan.keys(),
                JoinKey::right,
                rightRows,
                leftRows,
                plan.kind().keepsRight());
        this.inputs = List.of(this.left.input, this.right.input);
        this.condition =
                plan.condition().map(test -> new RowFilter(test, plan, faults)).orElse(null);
        this.candidateRows = new BatchBuilder(plan.types());
        this.output = new BatchBuilder(plan.types());
    }

    @Override
    public @Nullable Batch next() {
        while (!output.isFull()) {
            if (probe == null) {
                RowCursor input = RowCursor.earliest(inputs);
                if (input == null) {
                    break;
                }
                probe = input == left.input ? new Probe(left, right) : new Probe(right, left);
                input.advance();
            }
            if (probe.candidates.hasNext()) {
                probe.meetSomeCandidates();
            } else {
                probe.finish();
                probe = null;
            }
        }
        return output.take();
    }

    /** One changed row on its way through the other side, which can take many batches. */
    private final class Probe {
        final Side own;
        final Side other;
        final byte[] row;
        final byte[] key;
        final boolean hasKey;
        final long version;
        final long weight;
        final Iterator<Entry> candidates;
        long matches;

        Probe(Side own, Side other) {
            this.own = own;
            this.other = other;
            this.row = own.input.encode();
            this.key = own.keys.current();
            this.hasKey = !own.input.hasNullIn(own.columnsThatRejectNull);
            this.version = own.input.version();
            this.weight = own.input.weight();
            this.candidates = hasKey ? other.scan(key) : Collections.emptyIterator();
        }

        void meetSomeCandidates() {
            if (condition == null) {
                match(candidates.next());
                return;
            }
            List<Entry> some = new ArrayList<>();
            while (candidates.hasNext() && !candidateRows.isFull()) {
                Entry candidate = candidates.next();
                some.add(candidate);
                pair(candidateRows, row, candidate.key(), Math.multiplyExact(weight, Counts.of(candidate).copies));
            }
            int[] passed = new int[some.size()];
            int count = condition.select(requireNonNull(candidateRows.take()), passed);
            for (int i = 0; i < count; i++) {
                match(some.get(passed[i]));
            }
        }

        private void match(Entry stored) {
            byte[] otherRow = stored.key();
            Counts counts = Counts.of(stored);
            matches = Math.addExact(matches, counts.copies);
            pair(output, row, otherRow, Math.multiplyExact(weight, counts.copies));
            if (other.keepsUnmatched) {
                long otherMatches = Math.addExact(counts.matches, weight);
                if (counts.matches == 0 || otherMatches == 0) {
                    pair(output, own.nulls, otherRow, otherMatches == 0 ? counts.copies : -counts.copies);
                }
                other.store(key, otherRow, new Counts(counts.copies, otherMatches));
            }
        }

        void finish() {
            if (own.keepsUnmatched && matches == 0) {
                pair(output, row, other.nulls, weight);
            }
            if (hasKey && own.keepsUnmatched) {
                long copies = own.rows.loadOrCreate(key, row, Counts::read, () -> Counts.NONE).copies;
                own.store(key, row, new Counts(Math.addExact(copies, weight), matches));
            } else if (hasKey) {
                own.add(key, row, weight);
            }
        }

        private void pair(BatchBuilder target, byte[] ownCells, byte[] otherCells, long pairWeight) {
            if (own == left) {
                target.add(ownCells, otherCells, version, pairWeight);
            } else {
                target.add(otherCells, ownCells, version, pairWeight);
            }
        }
    }
}
