package dev.lockstep.debezium.engine.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.spi.internal.source.Ingest;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A change to one table, in the store's columns. Its rows are null where {@link Ingest} takes none. */
public final class RowChange {
    private final Operation operation;
    private final byte @Nullable [] before;
    private final byte @Nullable [] after;

    public enum Operation {
        INSERT,
        UPDATE,
        DELETE,
        TRUNCATE
    }

    public RowChange(Operation operation, byte @Nullable [] before, byte @Nullable [] after) {
        this.operation = operation;
        this.before = before;
        this.after = after;
    }

    /** Empties one partition, whose number takes the place of an old row. */
    public static RowChange truncation(long partition) {
        return new RowChange(
                Operation.TRUNCATE, new ByteSink().putUnsigned(partition).take(), null);
    }

    /** Whether an error means that a change does not fit its table, so that no retry would help. */
    public static boolean isMisfit(LockstepException error) {
        return switch (error.code()) {
            case SCHEMA_CHANGED, ROW_UNIDENTIFIED, ROW_NOT_FOUND, ROW_DUPLICATED -> true;
            default -> false;
        };
    }

    public void applyTo(Ingest ingest, int table) {
        switch (operation) {
            case INSERT -> ingest.insert(table, requireNonNull(after));
            case UPDATE -> ingest.update(table, before, requireNonNull(after));
            case DELETE -> ingest.delete(table, requireNonNull(before));
            case TRUNCATE -> {
                if (before == null) {
                    ingest.truncate(table);
                } else {
                    ingest.truncate(table, Set.of(new ByteSource(before).getUnsigned()));
                }
            }
        }
    }

    public byte[] encode() {
        // No row is empty, so an empty one can stand for none.
        return new ByteSink()
                .putString(operation.name())
                .putBytes(before == null ? new byte[0] : before)
                .putBytes(after == null ? new byte[0] : after)
                .take();
    }

    public static RowChange decode(byte[] bytes) {
        ByteSource in = new ByteSource(bytes);
        Operation operation = Operation.valueOf(in.getString());
        byte[] before = in.getBytes();
        byte[] after = in.getBytes();
        return new RowChange(operation, before.length == 0 ? null : before, after.length == 0 ? null : after);
    }
}
