package dev.lockstep.operators.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.expressions.internal.Evaluator;
import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.BatchBuilder;
import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.expressions.internal.block.SortKeys;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ByteKey;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.operators.internal.state.Counts;
import dev.lockstep.operators.internal.state.SortedRowKeys;
import dev.lockstep.operators.internal.stream.Operator;
import dev.lockstep.operators.internal.stream.RowCursor;
import dev.lockstep.operators.internal.stream.WeightedErrors;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.SortKey;
import dev.lockstep.transaction.internal.NodeState;
import dev.lockstep.transaction.internal.kv.Entry;
import dev.lockstep.transaction.internal.kv.KeyRange;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares rows with a bound that moves, such as {@code now() - interval '1 day'}. A changed row is tested against the
 * bound in force. At the end of a version in which the bound moved, only the rows between its old and its new value
 * are added or removed.
 *
 * <p>State: the rows in order of the compared value, their number, and the row that the bound is computed from.
 */
final class Threshold implements Operator {
    private static final byte[] ROWS = {0};
    private static final byte[] SUMMARY = {1};
    private static final byte[] NO_SUFFIX = {};

    /** A range of suffixes, from the first up to but without the second. */
    @SuppressWarnings("ArrayRecordComponent") // The arrays are never modified, and spans are not compared.
    private record Span(byte[] from, byte[] to) {
        static final byte[] LOWEST = {0};
        static final byte[] HIGHEST = {(byte) 0xFF};
        static final Span EMPTY = new Span(LOWEST, LOWEST);

        boolean holds(byte[] suffix) {
            return Arrays.compareUnsigned(from, suffix) <= 0 && Arrays.compareUnsigned(suffix, to) < 0;
        }

        /** What lies below another span, and what lies above it. */
        Stream<Span> without(Span other) {
            return Stream.of(
                            new Span(from, Arrays.compareUnsigned(to, other.from) < 0 ? to : other.from),
                            new Span(Arrays.compareUnsigned(from, other.to) > 0 ? from : other.to, to))
                    .filter(span -> Arrays.compareUnsigned(span.from, span.to) < 0);
        }
    }

    /** Rows that the bound has passed, and whether they come or go. */
    private record Crossing(Iterator<Entry> rows, int sign) {}

    private final PassThrough.Threshold plan;
    private final RowCursor rows;
    private final RowCursor source;
    private final List<RowCursor> inputs;
    private final List<SortKey> order;
    private final NodeState state;
    private final WeightedErrors faults;
    private final BatchBuilder output;
    private final Map<ByteKey, Long> sourceRows = new HashMap<>();
    private final ArrayDeque<Crossing> crossings = new ArrayDeque<>();
    private long rowCount;
    private Span passing = Span.EMPTY;
    private @Nullable LockstepException fault;
    private long version;
    private boolean isSettled = true;

    Threshold(PassThrough.Threshold plan, Operator input, Operator source, NodeState state, WeightedErrors faults) {
        this.plan = plan;
        this.rows = new RowCursor(input);
        this.source = new RowCursor(source);
        this.inputs = List.of(this.source, rows);
        this.order = List.of(SortKey.ascending(plan.column()));
        this.state = state;
        this.faults = faults;
        this.output = new BatchBuilder(plan.types());
        byte[] summary = state.get(SUMMARY, NO_SUFFIX);
        if (summary != null) {
            ByteSource in = new ByteSource(summary);
            rowCount = in.getUnsigned();
            in.getList(in::getBytes).forEach(row -> sourceRows.put(new ByteKey(row), 1L));
            computeBound();
        }
    }

    @Override
    public @Nullable Batch next() {
        while (!output.isFull()) {
            RowCursor input = RowCursor.earliest(inputs);
            if (!crossings.isEmpty()) {
                giveCrossingRow(crossings.element());
            } else if (input != null && (isSettled || input.version() == version)) {
                absorb(input);
            } else if (!isSettled) {
                settle();
            } else {
                break;
            }
        }
        return output.take();
    }

    private void absorb(RowCursor input) {
        version = input.version();
        isSettled = false;
        if (input == source) {
            ByteKey row = new ByteKey(source.encode());
            sourceRows.merge(row, source.weight(), Math::addExact);
            sourceRows.remove(row, 0L);
        } else {
            rowCount = Math.addExact(rowCount, rows.weight());
            if (!rows.batch().column(plan.column()).isNull(rows.row())) {
                store(rows.encode());
            }
        }
        input.advance();
    }

    private void store(byte[] row) {
        byte[] suffix = SortedRowKeys.of(rows.sortKey(order), row);
        Counts.add(state, ROWS, suffix, rows.weight());
        if (passing.holds(suffix)) {
            output.add(row, version, rows.weight());
        }
    }

    private void settle() {
        Span before = passing;
        noteFault(-1);
        computeBound();
        noteFault(1);
        before.without(passing).forEach(span -> crossings.add(new Crossing(state.range(ROWS, span.from, span.to), -1)));
        passing.without(before).forEach(span -> crossings.add(new Crossing(state.range(ROWS, span.from, span.to), 1)));
        ByteSink summary = new ByteSink().putUnsigned(rowCount);
        state.set(
                SUMMARY,
                NO_SUFFIX,
                summary.putList(sourceRows.keySet(), row -> summary.putBytes(row.bytes()))
                        .take());
        isSettled = true;
    }

    private void noteFault(long weight) {
        if (fault != null) {
            faults.add(fault, NO_SUFFIX, version, weight);
        }
    }

    private void computeBound() {
        passing = Span.EMPTY;
        fault = null;
        for (ByteKey row : sourceRows.keySet()) {
            Block bound = new Evaluator(Batch.of(plan.source().types(), row.bytes())).evaluate(plan.bound());
            LockstepException error = bound.error(0);
            if (error != null && rowCount > 0) {
                fault = error.with(
                        Fact.EXPRESSION, plan.bound().text(plan.source().labels()));
            } else if (!bound.isNull(0)) {
                passing = spanAround(bound);
            }
        }
    }

    private Span spanAround(Block bound) {
        SortKeys keys = new SortKeys();
        keys.put(bound, 0, false, false, TextOrder.CODE_POINT);
        byte[] equal = keys.finish();
        byte[] greater = requireNonNull(KeyRange.pastPrefix(equal));
        return switch (plan.comparison()) {
            case LESS -> new Span(Span.LOWEST, equal);
            case LESS_OR_EQUAL -> new Span(Span.LOWEST, greater);
            case EQUAL -> new Span(equal, greater);
            case GREATER_OR_EQUAL -> new Span(equal, Span.HIGHEST);
            case GREATER -> new Span(greater, Span.HIGHEST);
            case NOT_EQUAL -> throw new IllegalArgumentException("unequal rows lie in no one span");
        };
    }

    private void giveCrossingRow(Crossing crossing) {
        if (crossing.rows.hasNext()) {
            Entry entry = crossing.rows.next();
            output.add(SortedRowKeys.row(entry.key()), version, crossing.sign * Counts.of(entry));
        } else {
            crossings.remove();
        }
    }
}
