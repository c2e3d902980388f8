package dev.lockstep.database.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.spi.internal.source.EncodedBatch;
import dev.lockstep.spi.internal.source.TypedTable;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A change to one table, in the store's columns. {@link EncodedBatch} says which rows each operation takes. */
public final class TableChange {
    private static final Operation[] OPERATIONS = Operation.values();
    /** Stands for no row in a spool, since no row is empty. */
    private static final byte[] ABSENT = {};

    private final Operation operation;
    private final byte @Nullable [] before;
    private final byte @Nullable [] after;
    /** Whether the store must compare the whole old row with its own. */
    private final boolean isCompared;

    public enum Operation {
        INSERT,
        UPDATE,
        DELETE,
        TRUNCATE
    }

    public TableChange(Operation operation, byte @Nullable [] before, byte @Nullable [] after) {
        this(operation, before, after, false);
    }

    private TableChange(Operation operation, byte @Nullable [] before, byte @Nullable [] after, boolean isCompared) {
        this.operation = operation;
        this.before = before;
        this.after = after;
        this.isCompared = isCompared;
    }

    /** An insertion if there is no old row, a deletion if there is no new one, and otherwise an update. */
    public static TableChange of(byte @Nullable [] before, byte @Nullable [] after) {
        return new TableChange(operationOf(before, after), before, after);
    }

    /** The same, but the store refuses an old row that differs from its own in any known cell. */
    public static TableChange compared(byte @Nullable [] before, byte @Nullable [] after) {
        return new TableChange(operationOf(before, after), before, after, before != null);
    }

    private static Operation operationOf(byte @Nullable [] before, byte @Nullable [] after) {
        return before == null ? Operation.INSERT : after == null ? Operation.DELETE : Operation.UPDATE;
    }

    public static TableChange truncation() {
        return new TableChange(Operation.TRUNCATE, null, null);
    }

    /** Empties some partitions. Their numbers take the place of an old row. */
    public static TableChange truncation(Set<Long> partitions) {
        ByteBuffer numbers = ByteBuffer.allocate(partitions.size() * Long.BYTES);
        partitions.forEach(numbers::putLong);
        return new TableChange(Operation.TRUNCATE, numbers.array(), null);
    }

    void addTo(EncodedBatch batch, TypedTable table) {
        if (isCompared) {
            batch.exchangeRow(table, requireNonNull(before), after);
            return;
        }
        switch (operation) {
            case INSERT -> batch.insertRow(table, requireNonNull(after));
            case UPDATE -> batch.updateRow(table, before, requireNonNull(after));
            case DELETE -> batch.deleteRow(table, requireNonNull(before));
            case TRUNCATE -> {
                if (before == null) {
                    batch.truncate(table);
                } else {
                    batch.truncatePartitions(table, partitionsIn(before));
                }
            }
        }
    }

    private static Set<Long> partitionsIn(byte[] bytes) {
        Set<Long> partitions = new HashSet<>();
        for (ByteBuffer numbers = ByteBuffer.wrap(bytes); numbers.hasRemaining(); ) {
            partitions.add(numbers.getLong());
        }
        return partitions;
    }

    /** For a spool, which never outlives the process, so the form is free to change. */
    @SuppressWarnings("EnumOrdinal")
    byte[] encode() {
        return new ByteSink()
                .putUnsigned(2L * operation.ordinal() + (isCompared ? 1 : 0))
                .putBytes(requireNonNullElse(before, ABSENT))
                .putBytes(requireNonNullElse(after, ABSENT))
                .take();
    }

    static TableChange decode(byte[] bytes) {
        ByteSource in = new ByteSource(bytes);
        int kind = (int) in.getUnsigned();
        byte[] before = in.getBytes();
        byte[] after = in.getBytes();
        return new TableChange(
                OPERATIONS[kind / 2],
                before.length == 0 ? null : before,
                after.length == 0 ? null : after,
                kind % 2 == 1);
    }
}
