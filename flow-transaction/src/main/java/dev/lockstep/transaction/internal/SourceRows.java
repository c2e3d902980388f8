package dev.lockstep.transaction.internal;

import dev.lockstep.transaction.internal.kv.BatchedIterator;
import dev.lockstep.transaction.internal.kv.KeyRange;
import dev.lockstep.transaction.internal.kv.Keys;
import java.util.Arrays;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** One table's rows by key: as they were at the transaction's version, under its pending writes. */
public final class SourceRows implements KeyedRows {
    private static final byte[] LEAST_KEY = {};

    private final PendingRows rows;
    private final int table;
    private final byte[] space;

    SourceRows(PendingRows rows, int table) {
        this.rows = rows;
        this.table = table;
        this.space = TableKey.space(table);
    }

    @Override
    public @Nullable StoredRow get(byte[] key) {
        return rows.row(table, key);
    }

    public boolean contains(byte[] key) {
        return get(key) != null;
    }

    @Override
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

    @Override
    public void set(StoredRow row) {
        rows.write(table, row.key(), row);
    }

    @Override
    public void remove(byte[] key) {
        rows.write(table, key, null);
    }
}
