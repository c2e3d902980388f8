package dev.lockstep.flink.internal.compute;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.ingest.TableResolver;
import dev.lockstep.debezium.json.internal.capture.ContradictedRows;
import dev.lockstep.flink.internal.state.KeyedMap;
import dev.lockstep.flink.internal.state.Shards;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.transaction.internal.KeyedRows;
import dev.lockstep.transaction.internal.StoredRow;
import dev.lockstep.transaction.internal.kv.Entry;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One subtask's share of a table. The embedded engine's {@link TableResolver} applies the events, and each write goes on as a change. */
final class TableShard implements KeyedRows {
    private final TableResolver events;
    private final Schema schema;
    private final TableFaults failures;
    private final KeyedMap rows;
    private final Shards shards;
    private final StageRunner.Outlet changes;
    private long version;

    /** Saves a second lookup, since a write nearly always follows a read of the same key. */
    private byte @Nullable [] lastKey;

    private @Nullable StoredRow lastRow;

    TableShard(TypedTable table, KeyedMap rows, Shards shards, StageRunner.Outlet changes, TableFaults failures) {
        this.schema = table.relation().schema();
        this.failures = failures;
        this.rows = rows;
        this.shards = shards;
        this.changes = changes;
        // Without a key, a row that a cascade has changed may lie in another subtask, where no search finds it.
        this.events = TableResolver.of(table.relation(), this)
                .tolerating(() -> schema.key().isPresent() ? failures.flow().caveatsOf(table.number()) : List.of());
    }

    void apply(TableEvent event, long eventVersion) {
        version = eventVersion;
        try {
            switch (event.kind()) {
                case INSERT -> events.insert(requireNonNull(event.after()));
                case UPDATE -> events.update(event.before(), requireNonNull(event.after()));
                case EXCHANGE -> events.exchange(requireNonNull(event.before()), event.after());
                case DELETE -> events.delete(requireNonNull(event.before()));
                case TRUNCATE -> truncate();
            }
        } catch (LockstepException e) {
            if (!event.isBinlog() || !ContradictedRows.isContradiction(e)) {
                throw event.blame(e);
            }
            contain(event, event.blame(e));
        }
    }

    /** As {@link ContradictedRows} does for the embedded engine. */
    private void contain(TableEvent event, LockstepException contradiction) {
        String column = contradiction.facts().get(Fact.COLUMN);
        failures.failReaders(event.table(), column == null ? Set.of() : Set.of(column), contradiction, version);
        if (column != null) {
            apply(event.withoutOldCell(schema.names().indexOf(column)), version);
        }
    }

    private void truncate() {
        all().forEachRemaining(row -> changes.add(Change.of(row.row(), -row.copies()), version));
        shards.owned().forEach(rows::clear);
        lastKey = null;
    }

    @Override
    public @Nullable StoredRow get(byte[] key) {
        if (!Arrays.equals(key, lastKey)) {
            byte[] value = rows.get(Shards.holding(key), key);
            lastRow = value == null ? null : StoredRow.decode(key, value);
            lastKey = key;
        }
        return lastRow;
    }

    @Override
    public Iterator<StoredRow> all() {
        Iterator<Integer> owned = shards.owned().iterator();
        return new Iterator<>() {
            private Iterator<Entry> shard = Collections.emptyIterator();

            @Override
            public boolean hasNext() {
                while (!shard.hasNext() && owned.hasNext()) {
                    shard = rows.entries(owned.next());
                }
                return shard.hasNext();
            }

            @Override
            public StoredRow next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                Entry entry = shard.next();
                return StoredRow.decode(entry.key(), entry.value());
            }
        };
    }

    @Override
    public void set(StoredRow row) {
        passOn(row.key(), row);
        rows.put(Shards.holding(row.key()), row.key(), row.value());
    }

    @Override
    public void remove(byte[] key) {
        passOn(key, null);
        rows.remove(Shards.holding(key), key);
    }

    private void passOn(byte[] key, @Nullable StoredRow row) {
        Change change = StoredRow.difference(get(key), row);
        lastRow = row;
        if (change != null) {
            changes.add(change, version);
        }
    }
}
