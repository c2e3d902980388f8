package dev.lockstep.core.internal.query;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.catalog.StoredTable;
import dev.lockstep.core.internal.catalog.TableLayout;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.row.KeySpans;
import dev.lockstep.format.internal.row.Projection;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Iterator;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A stored table, read from a snapshot a page at a time. */
final class TableInput implements QueryInput {
    private final StoredTable table;
    private final TableLayout layout;
    private final StoreSnapshot snapshot;

    TableInput(StoredTable table, Set<String> reads, StoreSnapshot snapshot) {
        this.table = table;
        this.layout = table.layout();
        this.snapshot = snapshot;
        if (!table.isFollowed()) {
            throw (table.wanted().isPresent()
                            ? ErrorCode.VIEW_NOT_READY.error("the table waits for its snapshot")
                            : ErrorCode.SCHEMA_CHANGED.error("the stored table no longer follows the source"))
                    .with(Fact.TABLE, table.name());
        }
        for (String column : layout.omitted()) {
            if (reads.contains(column)) {
                throw ErrorCode.TABLE_NOT_CAPTURED
                        .error(
                                "the store does not keep this column, since no view reads it and the flow does not declare it")
                        .with(Fact.TABLE, table.name())
                        .with(Fact.COLUMN, column);
            }
        }
        for (String column : layout.altered()) {
            if (reads.contains(column)) {
                throw ErrorCode.SCHEMA_CHANGED
                        .error("the source has changed the column since the store's snapshot of its table")
                        .with(Fact.TABLE, table.name())
                        .with(Fact.COLUMN, column);
            }
        }
    }

    /** Rows from before the table's last snapshot may have had other columns. */
    @Override
    public long oldest() {
        return keepFrom(layout.version());
    }

    private long keepFrom(long version) {
        return snapshot.keepFrom(Math.max(version, layout.version()));
    }

    @Override
    public long newest() {
        return snapshot.version();
    }

    @Override
    public void require(long version, boolean isAskedFor) {
        if (version > 0 && version <= newest() && keepFrom(version) > version) {
            throw ErrorCode.VERSION_GONE
                    .error("the table is not kept at version " + version)
                    .with(Fact.TABLE, table.name())
                    .with(Fact.OLDEST, oldest());
        }
    }

    @Override
    public Changes rows(long version, KeySpans keys, Path scratch) {
        Projection columns = new Projection(layout.slotsFor(layout.schema()));
        return new Changes() {
            // Without a key, rows lie in the order of their bytes.
            private KeySpans rest = layout.schema().key().isPresent() ? keys : KeySpans.ALL;
            private Iterator<Change> rows = Collections.emptyIterator();

            @Override
            public @Nullable Change next() {
                while (!rows.hasNext()) {
                    if (rest.spans().isEmpty()) {
                        return null;
                    }
                    TablePage page = snapshot.read(table.number(), version, rest);
                    rows = page.rows().iterator();
                    rest = page.rest();
                }
                Change stored = rows.next();
                return Change.of(columns.apply(requireNonNull(stored.after())), stored.copies());
            }
        };
    }
}
