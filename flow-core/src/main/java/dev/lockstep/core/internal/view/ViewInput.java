package dev.lockstep.core.internal.view;

import dev.lockstep.core.internal.catalog.Binding;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.format.internal.row.Projection;
import dev.lockstep.revisions.internal.RevisionWriter;
import dev.lockstep.transaction.internal.Storage;

/** Something that a view reads: a captured table, another view, or the clock. */
interface ViewInput {
    InputRows rows(long version, byte[] place);

    boolean changedAfter(long version);

    /** The changes in the versions after {@code after}, up to and with {@code through}. */
    VersionedChanges changes(long after, long through);

    /** A table's rows come from the versioned tables, and its changes from the log. */
    record Table(Storage storage, Binding.Table table) implements ViewInput {
        @Override
        public InputRows rows(long version, byte[] place) {
            return InputRows.ofTable(storage, table, version, place);
        }

        @Override
        public boolean changedAfter(long version) {
            return storage.changedAfter(table.number(), version);
        }

        @Override
        public VersionedChanges changes(long after, long through) {
            VersionedChanges stored = storage.changes(table.number(), after, through);
            Projection columns = new Projection(table.slots());
            return columns.keepsOrder() ? stored : stored.map(columns::apply);
        }
    }

    /** A parent is read from its revision files, as any reader would. Its children never get ahead of it. */
    record Parent(RevisionWriter writer, long basis) implements ViewInput {
        @Override
        public InputRows rows(long version, byte[] place) {
            return InputRows.ofView(writer.rows(version - basis), place);
        }

        @Override
        public boolean changedAfter(long version) {
            return basis + writer.totals().lastChanged() > version;
        }

        @Override
        public VersionedChanges changes(long after, long through) {
            return writer.changes(basis, after, through);
        }
    }
}
