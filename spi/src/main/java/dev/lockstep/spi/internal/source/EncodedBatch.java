package dev.lockstep.spi.internal.source;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.source.ChangeBatch;
import dev.lockstep.spi.source.ChangeWriter;
import dev.lockstep.spi.source.SourceTable;
import java.time.Instant;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The only implementation of {@link ChangeBatch}. It also takes rows that are already encoded, as Lockstep's own
 * decoders make them. Such a row has a cell for each column of its table, and the store keeps the array.
 *
 * <p>Entries lie in parallel arrays, so that a change costs no object beside its rows.
 */
public final class EncodedBatch implements ChangeBatch {
    private static final int FULL_BYTES = 128 << 10;
    private static final int BYTES_PER_ENTRY = 64;
    private static final int FIRST_CAPACITY = 16;

    private enum Operation {
        INSERT,
        UPDATE,
        DELETE,
        EXCHANGE,
        TRUNCATE,
        TRUNCATE_PARTITIONS,
        COMMIT
    }

    private record CommitEntry(
            @Nullable String transaction, @Nullable Instant time, String position) {}

    private record Partitions(Set<Long> numbers) {}

    private Operation[] operations = new Operation[FIRST_CAPACITY];
    private @Nullable SourceTable[] tables = new SourceTable[FIRST_CAPACITY];
    /** An old row, or else a {@link CommitEntry} or {@link Partitions}. */
    private @Nullable Object[] arguments = new Object[FIRST_CAPACITY];

    private byte[] @Nullable [] newRows = new byte[FIRST_CAPACITY][];
    private long[] marks = new long[FIRST_CAPACITY];
    /** The first entry that is not applied yet. */
    private int next;

    private int size;
    private long bytes;
    private long mark;
    private boolean isRefused;
    private boolean hasJavaValues;

    /** A new batch of a writer's. */
    public static EncodedBatch from(ChangeWriter writer) {
        return of(writer.newBatch());
    }

    public static EncodedBatch of(ChangeBatch batch) {
        if (batch instanceof EncodedBatch encoded) {
            return encoded;
        }
        throw new IllegalArgumentException("a batch must come from ChangeWriter.newBatch");
    }

    /** An unchanged cell takes its value from a row of the table that was deleted just before, as in a key change. */
    public void insertRow(SourceTable table, byte[] row) {
        add(Operation.INSERT, table, null, row, row.length);
    }

    /**
     * Replaces a row. In a table with a key, only the key of {@code before} is read, and null means that the key stays.
     * A table without one needs all of {@code before}. Unchanged cells take their values from the old row.
     */
    public void updateRow(SourceTable table, byte @Nullable [] before, byte[] after) {
        add(Operation.UPDATE, table, before, after, lengthOf(before) + after.length);
    }

    /** Removes a row, identified as in {@link #updateRow}. */
    public void deleteRow(SourceTable table, byte[] before) {
        add(Operation.DELETE, table, before, null, before.length);
    }

    /** Replaces a row, or with no {@code after} removes it. A known cell of {@code before} must be the stored one. */
    public void exchangeRow(SourceTable table, byte[] before, byte @Nullable [] after) {
        add(Operation.EXCHANGE, table, before, after, before.length + lengthOf(after));
    }

    /** Empties some partitions of a partitioned table. Applying it reads the whole table. */
    public void truncatePartitions(SourceTable table, Set<Long> partitions) {
        add(Operation.TRUNCATE_PARTITIONS, table, new Partitions(Set.copyOf(partitions)), null, 0);
    }

    @Override
    public EncodedBatch insert(SourceTable table, @Nullable Object... values) {
        insertRow(table, JavaRows.row(encodingFor(table), values));
        return this;
    }

    @Override
    public EncodedBatch update(SourceTable table, @Nullable Object... values) {
        updateRow(table, null, JavaRows.row(encodingFor(table), values));
        return this;
    }

    @Override
    public EncodedBatch replace(SourceTable table, @Nullable Object[] oldKey, @Nullable Object[] values) {
        updateRow(table, JavaRows.key(encodingFor(table), oldKey), JavaRows.row(encodingFor(table), values));
        return this;
    }

    @Override
    public EncodedBatch delete(SourceTable table, @Nullable Object... key) {
        deleteRow(table, JavaRows.key(encodingFor(table), key));
        return this;
    }

    @Override
    public EncodedBatch truncate(SourceTable table) {
        add(Operation.TRUNCATE, table, null, null, 0);
        return this;
    }

    @Override
    public EncodedBatch commit(@Nullable String transaction, @Nullable Instant time, String position) {
        add(Operation.COMMIT, null, new CommitEntry(transaction, time, position), null, position.length());
        return this;
    }

    @Override
    public EncodedBatch mark(long newMark) {
        mark = newMark;
        return this;
    }

    private TypedTable encodingFor(SourceTable table) {
        hasJavaValues = true;
        return TypedTable.of(table);
    }

    private static long lengthOf(byte @Nullable [] row) {
        return row == null ? 0 : row.length;
    }

    private void add(
            Operation operation,
            @Nullable SourceTable table,
            @Nullable Object argument,
            byte @Nullable [] row,
            long length) {
        if (size == operations.length) {
            grow();
        }
        operations[size] = operation;
        tables[size] = table;
        arguments[size] = argument;
        newRows[size] = row;
        marks[size++] = mark;
        bytes += BYTES_PER_ENTRY + length;
    }

    private void grow() {
        operations = Arrays.copyOf(operations, 2 * size);
        tables = Arrays.copyOf(tables, 2 * size);
        arguments = Arrays.copyOf(arguments, 2 * size);
        newRows = Arrays.copyOf(newRows, 2 * size);
        marks = Arrays.copyOf(marks, 2 * size);
    }

    /** Does what {@link ChangeWriter#write} promises: it empties the batch, or stops at the entry that throws. */
    public void drainTo(ChangeTarget target) {
        isRefused = true;
        try {
            for (; next < size; next++) {
                SourceTable table = tables[next];
                if (hasJavaValues && table != null) {
                    target.requireColumnsOf(TypedTable.of(table));
                }
                apply(next, target);
            }
        } catch (LockstepException e) {
            throw e.code().facts().contains(Fact.TRANSACTION) ? e.with(Fact.TRANSACTION, nextTransaction()) : e;
        }
        clear();
    }

    private void apply(int entry, ChangeTarget target) {
        Object argument = arguments[entry];
        byte[] row = newRows[entry];
        switch (operations[entry]) {
            case INSERT -> target.insert(tableAt(entry), requireNonNull(row));
            case UPDATE -> target.update(tableAt(entry), (byte[]) argument, requireNonNull(row));
            case DELETE -> target.delete(tableAt(entry), (byte[]) requireNonNull(argument));
            case EXCHANGE -> target.exchange(tableAt(entry), (byte[]) requireNonNull(argument), row);
            case TRUNCATE -> target.truncate(tableAt(entry));
            case TRUNCATE_PARTITIONS ->
                target.truncate(tableAt(entry), ((Partitions) requireNonNull(argument)).numbers());
            case COMMIT -> {
                CommitEntry commit = (CommitEntry) requireNonNull(argument);
                target.commit(commit.transaction(), commit.time(), commit.position());
            }
        }
    }

    private int tableAt(int entry) {
        return requireNonNull(tables[entry]).number();
    }

    /** The id of the next entry's transaction, if its commit is in this batch. */
    private @Nullable String nextTransaction() {
        for (int entry = next; entry < size; entry++) {
            if (arguments[entry] instanceof CommitEntry commit) {
                return commit.transaction();
            }
        }
        return null;
    }

    @Override
    public Optional<Refused> refused() {
        return isRefused ? Optional.of(new Refused(Optional.ofNullable(tables[next]), marks[next])) : Optional.empty();
    }

    /** About how much memory the entries take. One huge row can put it far past the size at which the batch is full. */
    public long bytes() {
        return bytes;
    }

    @Override
    public boolean isFull() {
        return bytes >= FULL_BYTES;
    }

    @Override
    public boolean isEmpty() {
        return size == 0;
    }

    @Override
    public void clear() {
        Arrays.fill(arguments, 0, size, null);
        Arrays.fill(newRows, 0, size, null);
        next = 0;
        size = 0;
        bytes = 0;
        isRefused = false;
        hasJavaValues = false;
    }
}
