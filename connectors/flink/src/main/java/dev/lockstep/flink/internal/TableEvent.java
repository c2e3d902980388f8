package dev.lockstep.flink.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A decoded event that concerns one key of a table, or all of them. It keeps its record's place, for errors. */
@SuppressWarnings("ArrayRecordComponent") // Rows are never modified, and events are not compared.
record TableEvent(Kind kind, int table, byte @Nullable [] before, byte @Nullable [] after, int partition, long offset) {
    /** As the methods of {@link dev.lockstep.format.internal.source.Ingest}. */
    enum Kind {
        INSERT,
        UPDATE,
        EXCHANGE,
        DELETE,
        TRUNCATE
    }

    private static final List<Kind> KINDS = List.of(Kind.values());

    @SuppressWarnings("EnumOrdinal") // Events are never stored.
    byte[] encode() {
        ByteSink out = new ByteSink().putByte(kind.ordinal()).putUnsigned(table);
        new Change(before, after, 1).write(out);
        return out.putUnsigned(partition).putUnsigned(offset).take();
    }

    static TableEvent decode(byte[] bytes) {
        ByteSource in = new ByteSource(bytes);
        Kind kind = KINDS.get(in.getByte());
        int table = in.getCount();
        Change rows = requireNonNull(Change.read(in));
        return new TableEvent(kind, table, rows.before(), rows.after(), in.getCount(), in.getUnsigned());
    }

    LockstepException blame(LockstepException error) {
        return error.with(Fact.FILE, "partition " + partition + " of the table's topic at offset " + offset);
    }
}
