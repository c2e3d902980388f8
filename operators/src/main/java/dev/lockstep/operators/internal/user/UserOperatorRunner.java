package dev.lockstep.operators.internal.user;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.BatchBuilder;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.operators.internal.state.Counts;
import dev.lockstep.operators.internal.state.SortedRowKeys;
import dev.lockstep.operators.internal.stream.Operator;
import dev.lockstep.operators.internal.stream.RowCursor;
import dev.lockstep.operators.internal.stream.WeightedErrors;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.function.FunctionDeclaration;
import dev.lockstep.plan.internal.function.RegisteredFunction;
import dev.lockstep.transaction.internal.NodeState;
import dev.lockstep.transaction.internal.kv.Entry;
import dev.lockstep.transaction.internal.kv.KeyRange;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A user's stateful operator. For each version it nets the input's changes, and gives each partition's to the user's code,
 * first the removals in descending order and then the insertions in ascending order. A partition is computed anew from its stored rows if a source row that it has looked up changes. So between
 * two such resets the code sees constant tables, and its output equals that of a backfill at the same version.
 *
 * <p>An exception leaves the partition without output and with an error, which the next change takes back.
 *
 * <p>State: see {@link PartitionState}. One version's changes and output wait in scratch state, so they need not fit in memory.
 */
public final class UserOperatorRunner implements Operator {
    /**
     * The first byte of a scratch partition, which the version follows. A change's suffix is its partition's key and then its
     * address in {@link PartitionState#addInput}.
     */
    private static final int CHANGES = 0;

    private static final int STALE = 1;
    private static final int RESULT = 2;

    /**
     * About how many tombstones a scan passes in the time of one call. After each removal the user's code may pass those of
     * all removals before it, so a partition that loses many of its rows, or its last, is computed anew instead.
     */
    private static final long TOMBSTONES_PER_CALL = 400;

    private static final byte[] MARK = {1};

    /** The operator's nodes. */
    public record Nodes(NodeState partitions, NodeState readers, NodeState scratch) {}

    private final RegisteredFunction function;
    private final RowCursor input;
    private final int[] partitionColumns;
    private final int[] allColumns;
    private final List<LookedUpTable> tables;
    private final OperatorCalls calls;
    private final Nodes nodes;
    private final NodeState scratch;
    private final WeightedErrors faults;
    private final BatchBuilder output;

    private long version;
    private Iterator<Entry> results = Collections.emptyIterator();

    public UserOperatorRunner(
            PlanNode.UserOperator plan,
            Operator input,
            List<LookedUpTable> tables,
            Nodes nodes,
            WeightedErrors faults) {
        this.function = plan.function();
        this.input = new RowCursor(input);
        this.partitionColumns = RowCursor.indexes(function.declaration().partition());
        this.allColumns = IntStream.range(0, plan.input().width()).toArray();
        this.tables = tables;
        this.calls = new OperatorCalls(function, tables);
        this.nodes = nodes;
        this.scratch = nodes.scratch();
        this.faults = faults;
        this.output = new BatchBuilder(plan.types());
    }

    @Override
    public @Nullable Batch next() {
        while (!output.isFull() && (results.hasNext() || takeNextVersion())) {
            if (results.hasNext()) {
                Entry result = results.next();
                output.add(result.key(), version, Counts.of(result));
                scratch.remove(area(RESULT), result.key());
            }
        }
        return output.take();
    }

    /** Says whether there was one. */
    private boolean takeNextVersion() {
        version = input.hasRow() ? input.version() : Long.MAX_VALUE;
        tables.forEach(table -> version = Math.min(version, table.nextVersion()));
        if (version == Long.MAX_VALUE) {
            return false;
        }
        byte[] changes = area(CHANGES);
        for (; input.hasRow() && input.version() == version; input.advance()) {
            byte[] address = SortedRowKeys.of(input.key(allColumns), input.encode());
            Counts.add(scratch, changes, SortedRowKeys.of(input.key(partitionColumns), address), input.weight());
        }
        markStalePartitions();
        byte[] done = null;
        for (Iterator<Entry> all = scratch.scan(changes); all.hasNext(); ) {
            byte[] address = all.next().key();
            byte[] partition = SortedRowKeys.sortKey(address);
            if (!Arrays.equals(partition, done)) {
                update(partition);
                done = partition;
            }
            scratch.remove(changes, address);
        }
        scratch.scan(area(STALE)).forEachRemaining(stale -> update(stale.key()));
        results = scratch.scan(area(RESULT));
        return true;
    }

    private void markStalePartitions() {
        for (int i = 0; i < tables.size(); i++) {
            int table = i;
            tables.get(table)
                    .takeChangedKeys(
                            version,
                            key -> PartitionState.readersOf(nodes.readers(), table, key)
                                    .forEachRemaining(reader -> scratch.set(area(STALE), reader.key(), MARK)));
        }
    }

    private void update(byte[] key) {
        byte[] result = area(RESULT);
        PartitionState partition = new PartitionState(
                nodes.partitions(),
                nodes.readers(),
                key,
                version,
                (row, weight) -> Counts.add(scratch, result, row, weight));
        long removals = 0;
        for (Iterator<Entry> changes = changesOf(key); changes.hasNext(); ) {
            Entry change = changes.next();
            partition.addInput(SortedRowKeys.row(change.key()), Counts.of(change));
            removals += Counts.of(change) < 0 ? 1 : 0;
        }
        boolean isStale = scratch.contains(area(STALE), key);
        if (isStale) {
            scratch.remove(area(STALE), key);
        }
        LockstepException earlier = partition.failure();
        if (earlier != null) {
            faults.add(earlier, key, version, -1);
        }
        LockstepException error =
                isStale || earlier != null || removals * removals > TOMBSTONES_PER_CALL * partition.inputRows()
                        ? recompute(partition)
                        : applyChanges(partition, key);
        if (error == null && partition.isOverdrawn()) {
            error = function.broke("took back a row that its partition had not emitted");
        }
        if (error != null) {
            partition.clearResults();
            faults.add(error.with(Fact.EXPRESSION, describe(partition)), key, version, 1);
        }
        partition.save(error);
    }

    private @Nullable LockstepException recompute(PartitionState partition) {
        partition.clearResults();
        partition.forgetLookups();
        LockstepException error = null;
        for (Iterator<Entry> rows = partition.input(); error == null && rows.hasNext(); ) {
            Entry row = rows.next();
            error = calls.apply(partition, PartitionState.inputRow(row), Counts.of(row), version);
        }
        return error;
    }

    /** In this order, code that keeps running totals has the fewest later rows to compute again. */
    private @Nullable LockstepException applyChanges(PartitionState partition, byte[] key) {
        LockstepException error =
                applyChanges(partition, scratch.reverseRange(area(CHANGES), key, KeyRange.pastPrefix(key)), -1);
        return error == null ? applyChanges(partition, changesOf(key), 1) : error;
    }

    /** Applies those whose weight has a sign, up to the first error. */
    private @Nullable LockstepException applyChanges(PartitionState partition, Iterator<Entry> changes, int sign) {
        LockstepException error = null;
        while (error == null && changes.hasNext()) {
            Entry change = changes.next();
            if (Long.signum(Counts.of(change)) == sign) {
                error = calls.apply(
                        partition, SortedRowKeys.row(SortedRowKeys.row(change.key())), Counts.of(change), version);
            }
        }
        return error;
    }

    /** No partition's key starts with another's, so a prefix finds just its changes. */
    private Iterator<Entry> changesOf(byte[] partition) {
        return scratch.range(area(CHANGES), partition, KeyRange.pastPrefix(partition));
    }

    /** Names a partition that has rows, as in {@code over_limit for (customer_id)=(7)}. */
    private String describe(PartitionState partition) {
        FunctionDeclaration declared = function.declaration();
        RowKeys keys = new RowKeys(new Schema(declared.parameters(), Optional.of(declared.partition())));
        return declared.name()
                + (partitionColumns.length == 0
                        ? ""
                        : " for "
                                + keys.describe(PartitionState.inputRow(
                                        partition.input().next())));
    }

    /** Each version has scratch partitions of its own, so that a scan passes no removed entries of earlier ones. */
    private byte[] area(int kind) {
        return new ByteSink().putByte(kind).putLong(version).take();
    }
}
