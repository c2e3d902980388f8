package dev.lockstep.operators.internal.user;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.ErrorCodec;
import dev.lockstep.operators.internal.state.Counts;
import dev.lockstep.operators.internal.state.SortedRowKeys;
import dev.lockstep.transaction.internal.NodeState;
import dev.lockstep.transaction.internal.kv.Entry;
import dev.lockstep.transaction.internal.kv.KeyRange;
import java.util.Arrays;
import java.util.Iterator;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * All that is stored for one partition of a user's operator. Each suffix starts with a byte that says which section it is
 * in. A second node lists, for each key of a source table, the partitions that have looked it up.
 */
final class PartitionState {
    private static final byte[] HEADER = {0};
    private static final byte[] INPUT = {1};
    private static final byte[] OUTPUT = {2};
    private static final byte[] LOOKED_UP = {3};
    private static final byte[] USER = {4};
    private static final byte[] PRESENT = {1};

    private final NodeState state;
    private final NodeState readers;
    private final byte[] key;
    private final ObjLongConsumer<byte[]> result;

    private long inputRows;

    /**
     * Part of the suffix of each of the user's rows. It rises when they are cleared, so that no scan of the new rows has to
     * pass the tombstones of the old.
     */
    private long epoch;

    private @Nullable LockstepException failure;

    /** How many output rows have been taken back more often than they were emitted. */
    private long overdrawnRows;

    /** @param result takes each change of the partition's output */
    PartitionState(NodeState state, NodeState readers, byte[] key, long version, ObjLongConsumer<byte[]> result) {
        this.state = state;
        this.readers = readers;
        this.key = key;
        this.result = result;
        this.epoch = version;
        byte[] header = state.get(key, HEADER);
        if (header != null) {
            ByteSource in = new ByteSource(header);
            inputRows = in.getSigned();
            epoch = in.getUnsigned();
            failure = in.hasRemaining() ? ErrorCodec.read(in) : null;
        }
    }

    /** The keys of the partitions that have looked up a key of one of the operator's tables. */
    static Iterator<Entry> readersOf(NodeState readers, int table, byte[] sourceKey) {
        return readers.scan(ByteSink.prefixed(table, sourceKey));
    }

    /** @param address the row after the key of all its columns, as {@link SortedRowKeys} joins them */
    void addInput(byte[] address, long weight) {
        Counts.add(state, key, in(INPUT, address), weight);
        inputRows = Math.addExact(inputRows, weight);
    }

    long inputRows() {
        return inputRows;
    }

    /** The input's rows in ascending order. {@link Counts#of} gives an entry's copies. */
    Iterator<Entry> input() {
        return section(INPUT);
    }

    static byte[] inputRow(Entry entry) {
        return SortedRowKeys.row(rest(entry));
    }

    void addOutput(byte[] row, long weight) {
        long count = Counts.add(state, key, in(OUTPUT, row), weight);
        overdrawnRows += (count < 0 ? 1 : 0) - (count - weight < 0 ? 1 : 0);
        result.accept(row, weight);
    }

    boolean isOverdrawn() {
        return overdrawnRows != 0;
    }

    void noteLookup(int table, byte[] sourceKey) {
        byte[] address = ByteSink.prefixed(table, sourceKey);
        if (!state.contains(key, in(LOOKED_UP, address))) {
            state.set(key, in(LOOKED_UP, address), PRESENT);
            readers.set(address, key, PRESENT);
        }
    }

    /** The user's rows are in this node and partition, under suffixes that start with {@link #userPrefix}. */
    NodeState node() {
        return state;
    }

    byte[] key() {
        return key;
    }

    byte[] userPrefix(String table) {
        return userSection().putString(table).take();
    }

    private ByteSink userSection() {
        return new ByteSink().putRaw(USER).putUnsigned(epoch);
    }

    /** Takes back all output, and clears the user's state. */
    void clearResults() {
        section(OUTPUT).forEachRemaining(entry -> {
            result.accept(rest(entry), -Counts.of(entry));
            state.remove(key, entry.key());
        });
        section(userSection().take()).forEachRemaining(entry -> state.remove(key, entry.key()));
        epoch++;
        overdrawnRows = 0;
    }

    void forgetLookups() {
        section(LOOKED_UP).forEachRemaining(entry -> {
            readers.remove(rest(entry), key);
            state.remove(key, entry.key());
        });
    }

    /** The error that the user's code raised for the present rows. The partition then has no output and no user's state. */
    @Nullable
    LockstepException failure() {
        return failure;
    }

    void save(@Nullable LockstepException newFailure) {
        if (inputRows == 0) {
            state.remove(key, HEADER);
        } else {
            ByteSink header = new ByteSink().putSigned(inputRows).putUnsigned(epoch);
            state.set(key, HEADER, (newFailure == null ? header : ErrorCodec.write(newFailure, header)).take());
        }
    }

    private Iterator<Entry> section(byte[] section) {
        return state.range(key, section, KeyRange.pastPrefix(section));
    }

    private static byte[] in(byte[] section, byte[] rest) {
        return new ByteSink().putRaw(section).putRaw(rest).take();
    }

    /** An entry's suffix without the byte of its section. */
    private static byte[] rest(Entry entry) {
        return Arrays.copyOfRange(entry.key(), 1, entry.key().length);
    }
}
