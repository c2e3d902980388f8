package dev.lockstep.transaction.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.transaction.internal.kv.BatchedIterator;
import dev.lockstep.transaction.internal.kv.Cursor;
import dev.lockstep.transaction.internal.kv.Entry;
import dev.lockstep.transaction.internal.kv.KeyRange;
import dev.lockstep.transaction.internal.kv.KeyValueReader;
import dev.lockstep.transaction.internal.kv.KeyValueStore;
import dev.lockstep.transaction.internal.kv.Keys;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Every captured table, readable at any version since the last sweep's horizon.
 *
 * <p>A row's address holds its latest value and the version that wrote it; a deleted row leaves the version alone. A
 * value that was replaced moves to the history, under its address and the version that replaced it. Reading the latest
 * version is therefore one lookup.
 */
final class VersionedTables {
    private static final byte[] HISTORY = Keys.partitionedSpace(TableKey.OWNER, 0);
    private static final int HISTORY_SUFFIX_BYTES = Long.BYTES + 1;
    private static final byte[] DELETED = {};

    private final KeyValueStore store;

    VersionedTables(KeyValueStore store) {
        this.store = store;
    }

    /** Changes a row at a version newer than all others. {@code change} maps the old value to the new; null is no row. */
    void write(byte[] address, long version, RowChange change) {
        byte[] stamped = store.get(address);
        byte[] before = stamped == null ? null : valueOf(stamped);
        byte[] after = change.apply(before);
        if (Arrays.equals(before, after)) {
            return;
        }
        if (stamped != null && before != null) {
            store.put(historyKey(address, version, after == null), stamped);
        }
        store.put(address, ByteSink.prefixed(version, after == null ? DELETED : after));
    }

    @FunctionalInterface
    interface RowChange {
        byte @Nullable [] apply(byte @Nullable [] before);
    }

    /** The tables as they were at whichever version is asked for at each read. */
    KeyValueReader at(LongSupplier version) {
        return new KeyValueReader() {
            @Override
            public byte @Nullable [] get(byte[] address) {
                byte[] stamped = store.get(address);
                return stamped == null ? null : valueAt(address, stamped, version.getAsLong());
            }

            @Override
            public Cursor scan(KeyRange range) {
                Cursor latest = store.scan(range);
                return () -> nextAt(latest, version.getAsLong());
            }
        };
    }

    private @Nullable Entry nextAt(Cursor latest, long version) {
        for (Entry entry = latest.next(); entry != null; entry = latest.next()) {
            byte[] value = valueAt(entry.key(), entry.value(), version);
            if (value != null) {
                return new Entry(entry.key(), value);
            }
        }
        return null;
    }

    private byte @Nullable [] valueAt(byte[] address, byte[] latest, long version) {
        if (versionOf(latest) <= version) {
            return valueOf(latest);
        }
        KeyRange replacedLater =
                new KeyRange(historyKey(address, version + 1, false), historyKey(address, Long.MAX_VALUE, true), false);
        Entry old = store.scan(replacedLater).next();
        return old != null && versionOf(old.value()) <= version ? valueOf(old.value()) : null;
    }

    /** Forgets what only versions before the horizon could see. */
    void sweep(long horizon) {
        Iterator<byte[]> history = new BatchedIterator<>(store, KeyRange.prefix(HISTORY), Entry::key);
        while (history.hasNext()) {
            byte[] key = history.next();
            long replacedAt = ByteBuffer.wrap(key).getLong(key.length - HISTORY_SUFFIX_BYTES);
            if (replacedAt <= horizon) {
                store.remove(key);
                if (key[key.length - 1] == 1) {
                    forgetDeletion(Keys.partitionOf(key), replacedAt);
                }
            }
        }
    }

    private void forgetDeletion(byte[] address, long deletedAt) {
        if (versionOf(requireNonNull(store.get(address))) == deletedAt) {
            store.remove(address);
        }
    }

    private static byte[] historyKey(byte[] address, long replacedAt, boolean deleted) {
        ByteBuffer suffix = ByteBuffer.allocate(HISTORY_SUFFIX_BYTES);
        suffix.putLong(replacedAt).put((byte) (deleted ? 1 : 0));
        return Keys.inPartition(HISTORY, address, suffix.array());
    }

    private static long versionOf(byte[] stamped) {
        return new ByteSource(stamped).getUnsigned();
    }

    private static byte @Nullable [] valueOf(byte[] stamped) {
        ByteSource in = new ByteSource(stamped);
        in.getUnsigned();
        return in.hasRemaining() ? in.getRemaining() : null;
    }
}
