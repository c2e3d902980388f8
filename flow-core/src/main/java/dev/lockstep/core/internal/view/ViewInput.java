package dev.lockstep.core.internal.view;

import dev.lockstep.core.internal.catalog.InputBinding;
import dev.lockstep.core.internal.catalog.ViewInputs;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.format.internal.row.Projection;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.revisions.internal.RevisionWriter;
import dev.lockstep.revisions.internal.ViewDescriptor;
import dev.lockstep.transaction.internal.Storage;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Something that a view reads: a captured table, another view, or the clock. */
interface ViewInput {
    InputRows rows(long version, byte[] place);

    boolean changedAfter(long version);

    /** The changes in the versions after {@code after}, up to and with {@code through}. */
    VersionedChanges changes(long after, long through);

    /** The tables that a view reads, in a map that the caller may add to. */
    static Map<RelationName, ViewInput> tablesOf(ViewInputs view, Storage storage) {
        Map<RelationName, ViewInput> inputs = new HashMap<>();
        view.bindings().forEach((name, binding) -> {
            if (binding instanceof InputBinding.Table table) {
                inputs.put(name, new Table(storage, table));
            }
        });
        return inputs;
    }

    /** A table's rows come from the versioned tables, and its changes from the log. */
    record Table(Storage storage, InputBinding.Table table) implements ViewInput {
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
    record Parent(RevisionWriter writer, Supplier<ViewDescriptor> view) implements ViewInput {
        @Override
        public InputRows rows(long version, byte[] place) {
            return InputRows.ofView(writer.rows(view.get().revisionAt(version)), place);
        }

        @Override
        public boolean changedAfter(long version) {
            return view.get().versionOf(writer.totals().lastChanged()) > version;
        }

        @Override
        public VersionedChanges changes(long after, long through) {
            return writer.changes(view.get(), after, through);
        }
    }
}
