package dev.lockstep.core.internal;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionWriter;
import dev.lockstep.transaction.internal.FlowTransaction;
import dev.lockstep.transaction.internal.Storage;
import dev.lockstep.transaction.internal.StoredRow;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.OptionalLong;

/** Something that a view reads: a captured table, or another view. */
interface ViewInput {
    /** All rows at the transaction's version, as insertions. */
    Changes rows(FlowTransaction transaction);

    boolean changedAfter(long version);

    /** The changes in the versions after {@code after}, up to and with {@code through}. */
    VersionedChanges changes(long after, long through);

    /** The last version that it will ever have, if it has stopped. */
    OptionalLong finalVersion();

    record Table(Storage storage, int table) implements ViewInput {
        @Override
        public Changes rows(FlowTransaction transaction) {
            Iterator<StoredRow> rows = transaction.source(table).all();
            return () -> {
                StoredRow row = rows.hasNext() ? rows.next() : null;
                return row == null ? null : Change.of(row.row(), row.copies());
            };
        }

        @Override
        public boolean changedAfter(long version) {
            return storage.changedAfter(table, version);
        }

        @Override
        public VersionedChanges changes(long after, long through) {
            return storage.changes(table, after, through);
        }

        @Override
        public OptionalLong finalVersion() {
            return OptionalLong.empty();
        }
    }

    /** A parent is read from its revision files, as any reader would. It catches up before its children do. */
    record Parent(PublishedView view, RevisionWriter writer, Path scratch) implements ViewInput {
        @Override
        public Changes rows(FlowTransaction transaction) {
            return view.rows(view.descriptor().revisionAt(transaction.version()), scratch);
        }

        @Override
        public boolean changedAfter(long version) {
            return view.descriptor().versionOf(writer.head().totals().lastChanged()) > version;
        }

        @Override
        public VersionedChanges changes(long after, long through) {
            return writer.changes(after, through);
        }

        @Override
        public OptionalLong finalVersion() {
            return writer.hasFailed()
                    ? OptionalLong.of(view.descriptor().versionOf(writer.head().revision()))
                    : OptionalLong.empty();
        }
    }
}
