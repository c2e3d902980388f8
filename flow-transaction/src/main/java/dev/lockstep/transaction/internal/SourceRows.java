package dev.lockstep.transaction.internal;

import dev.lockstep.transaction.internal.kv.BatchedIterator;
import dev.lockstep.transaction.internal.kv.KeyRange;
import dev.lockstep.transaction.internal.kv.KeyValueStore;
import dev.lockstep.transaction.internal.kv.Keys;
import java.util.Arrays;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** One table's rows by key: as they were at the transaction's version, under its pending writes. */
public final class SourceRows {
    private static final byte[] LEAST_KEY = {};

    private final KeyValueStore rows;
    private final byte[] space;

    SourceRows(KeyValueStore rows, int table) {
        this.rows = rows;
        this.space = TableKey.space(table);
    }

    public @Nullable StoredRow get(byte[] key) {
        byte[] value = rows.get(Keys.concat(space, key));
        return value == null ? null : StoredRow.decode(key, value);
    }

    public boolean contains(byte[] key) {
        return rows.get(Keys.concat(space, key)) != null;
    }

    public Iterator<StoredRow> all() {
        return prefix(LEAST_KEY);
    }

    public Iterator<StoredRow> prefix(byte[] prefix) {
        return iterate(KeyRange.prefix(Keys.concat(space, prefix)));
    }

    /** The rows from {@code from} up to but without {@code to}, which may be open. */
    public Iterator<StoredRow> range(byte[] from, byte @Nullable [] to) {
        return iterate(KeyRange.within(space, from, to));
    }

    /** The same rows as {@link #range}, last first. */
    public Iterator<StoredRow> reverseRange(byte[] from, byte @Nullable [] to) {
        return iterate(KeyRange.within(space, from, to).reversed());
    }

    private Iterator<StoredRow> iterate(KeyRange range) {
        return new BatchedIterator<>(
                rows,
                range,
                entry -> StoredRow.decode(
                        Arrays.copyOfRange(entry.key(), space.length, entry.key().length), entry.value()));
    }

    public void set(StoredRow row) {
        rows.put(Keys.concat(space, row.key()), row.value());
    }

    public void remove(byte[] key) {
        rows.remove(Keys.concat(space, key));
    }
}
