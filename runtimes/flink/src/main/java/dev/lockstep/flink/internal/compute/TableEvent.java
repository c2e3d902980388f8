package dev.lockstep.flink.internal.compute;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A decoded event that concerns one key of a table, or all of them. It keeps its record's place, for errors. */
@SuppressWarnings("ArrayRecordComponent") // Rows are never modified, and events are not compared.
public record TableEvent(
        Kind kind,
        int table,
        byte @Nullable [] before,
        byte @Nullable [] after,
        boolean isBinlog,
        int partition,
        long offset) {
    /** As the methods of {@link dev.lockstep.spi.internal.source.ChangeTarget}. */
    public enum Kind {
        INSERT,
        UPDATE,
        EXCHANGE,
        DELETE,
        TRUNCATE
    }

    private static final List<Kind> KINDS = List.of(Kind.values());

    @SuppressWarnings("EnumOrdinal") // Events are never stored.
    public byte[] encode() {
        ByteSink out = new ByteSink().putByte(kind.ordinal()).putUnsigned(table);
        new Change(before, after, 1).write(out);
        return out.putByte(isBinlog ? 1 : 0)
                .putUnsigned(partition)
                .putUnsigned(offset)
                .take();
    }

    static TableEvent decode(byte[] bytes) {
        ByteSource in = new ByteSource(bytes);
        Kind kind = KINDS.get(in.getByte());
        int table = in.getCount();
        Change rows = requireNonNull(Change.read(in));
        return new TableEvent(
                kind, table, rows.before(), rows.after(), in.getByte() == 1, in.getCount(), in.getUnsigned());
    }

    /** The same event, whose old row says nothing of one column. */
    TableEvent withoutOldCell(int column) {
        RowWriter row = new RowWriter();
        RowReader cells = new RowReader().wrap(requireNonNull(before));
        for (int index = 0; cells.hasNext(); index++) {
            cells.next();
            if (index == column) {
                row.putMissing();
            } else {
                row.putCell(cells);
            }
        }
        return new TableEvent(kind, table, row.finish(), after, isBinlog, partition, offset);
    }

    LockstepException blame(LockstepException error) {
        return error.with(Fact.FILE, "partition " + partition + " of the table's topic at offset " + offset);
    }
}
