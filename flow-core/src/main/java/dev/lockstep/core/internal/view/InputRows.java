package dev.lockstep.core.internal.view;

import dev.lockstep.core.internal.catalog.InputBinding;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.Projection;
import dev.lockstep.plan.internal.ClockRelation;
import dev.lockstep.transaction.internal.FlowTransaction;
import dev.lockstep.transaction.internal.Storage;
import dev.lockstep.transaction.internal.StoredRow;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All rows of a table or view at one version, as insertions, from a place at which reading can stop and go on. */
public interface InputRows extends Changes {
    /** Where the rows that are not read yet start. No bytes mean the beginning. */
    byte[] place();

    /** The place is a key. */
    static InputRows ofTable(Storage storage, InputBinding.Table table, long version, byte[] start) {
        Projection columns = new Projection(table.slots());
        FlowTransaction transaction = storage.begin(version);
        Iterator<StoredRow> rows = transaction.source(table.number()).range(start, null);
        return new InputRows() {
            private @Nullable StoredRow last;

            @Override
            public @Nullable Change next() {
                if (!rows.hasNext()) {
                    return null;
                }
                last = rows.next();
                return Change.of(columns.apply(last.row()), last.copies());
            }

            @Override
            public byte[] place() {
                return last == null ? start : Arrays.copyOf(last.key(), last.key().length + 1);
            }

            @Override
            public void close() {
                transaction.close();
            }
        };
    }

    /** What {@code now()} reads at a commit's version. */
    static InputRows ofClock(Commit commit, byte[] start) {
        return ofView(new ArrayDeque<>(List.of(Change.of(ClockRelation.rowAt(commit.now()), 1)))::poll, start);
    }

    /** The place is a count, since a revision has no index to seek in. */
    static InputRows ofView(Changes rows, byte[] start) {
        long skipped = start.length == 0 ? 0 : new ByteSource(start).getUnsigned();
        return new InputRows() {
            private long taken;

            @Override
            public @Nullable Change next() {
                for (; taken < skipped; taken++) {
                    rows.next();
                }
                taken++;
                return rows.next();
            }

            @Override
            public byte[] place() {
                return new ByteSink().putUnsigned(Math.max(taken, skipped)).take();
            }

            @Override
            public void close() {
                rows.close();
            }
        };
    }
}
