package dev.lockstep.transaction.internal.kv;

import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Iterates over a range a batch at a time, seeking anew for each, so that its reader may write in between. */
public final class BatchedIterator<T> implements Iterator<T> {

    private static final int FULL_BATCH_ENTRIES = 1024;
    private static final int FULL_BATCH_BYTES = 1 << 20;

    private final KeyValueReader store;
    private final Function<Entry, T> decoder;
    private final ArrayDeque<Entry> batch;
    private @Nullable KeyRange rest;
    private int batchEntries;

    /** For a reader that may stop after the first entry. */
    public BatchedIterator(KeyValueReader store, KeyRange range, Function<Entry, T> decoder) {
        this(store, range, 2, decoder);
    }

    public BatchedIterator(KeyValueReader store, KeyRange range, int firstBatchEntries, Function<Entry, T> decoder) {
        this.batch = new ArrayDeque<>(firstBatchEntries);
        this.batchEntries = firstBatchEntries;
        this.store = store;
        this.rest = range;
        this.decoder = decoder;
    }

    @Override
    public boolean hasNext() {
        if (batch.isEmpty() && rest != null) {
            rest = fetch(rest);
        }
        return !batch.isEmpty();
    }

    @Override
    public T next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return decoder.apply(batch.remove());
    }

    private @Nullable KeyRange fetch(KeyRange range) {
        Cursor cursor = store.scan(range);
        long bytes = 0;
        for (Entry entry = cursor.next(); entry != null; entry = cursor.next()) {
            batch.add(entry);
            bytes += entry.key().length + entry.value().length;
            if (batch.size() == batchEntries || bytes >= FULL_BATCH_BYTES) {
                batchEntries = Math.min(batchEntries * 8, FULL_BATCH_ENTRIES);
                return range.after(entry.key());
            }
        }
        return null;
    }
}
