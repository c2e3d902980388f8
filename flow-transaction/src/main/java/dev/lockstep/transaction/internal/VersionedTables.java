package dev.lockstep.transaction.internal;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.transaction.internal.kv.BatchedIterator;
import dev.lockstep.transaction.internal.kv.Cursor;
import dev.lockstep.transaction.internal.kv.Entry;
import dev.lockstep.transaction.internal.kv.KeyRange;
import dev.lockstep.transaction.internal.kv.KeyValueReader;
import dev.lockstep.transaction.internal.kv.KeyValueStore;
import dev.lockstep.transaction.internal.kv.Keys;
import java.util.Iterator;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Every captured table, readable at any version since the last sweep's horizon.
 *
 * <p>A row's address holds its latest value and the version that wrote it; a deleted row leaves the version alone. What
 * that replaced is in the history, under the same version and the address, and so on back. Reading the latest version is
 * therefore one lookup, and the history grows at one end and is swept at the other. Its newest part waits in a
 * {@link RecentHistory} until a reader needs it.
 */
final class VersionedTables {
    private static final byte[] HISTORY = Keys.space(TableKey.OWNER, TableKey.HISTORY_SPACE);
    private static final byte[] DELETED = {};

    private final KeyValueStore store;
    private final long recentBudget;
    private final RecentHistory recent = new RecentHistory();
    /** Where the next sweep starts, so that it need not pass the tombstones of the last. */
    private byte[] sweepFrom = HISTORY;

    private long writesSinceSweep;

    VersionedTables(KeyValueStore store, long recentBudget) {
        this.recentBudget = recentBudget;
        this.store = store;
    }

    /** What an address holds: a version, and the value that it wrote. */
    byte @Nullable [] latest(byte[] address) {
        return store.get(address);
    }

    @Nullable
    StoredRow rowAt(long version, byte[] key, byte[] address, byte @Nullable [] latest) {
        byte[] stamped = stampedAt(address, latest, version);
        if (stamped == null) {
            return null;
        }
        ByteSource in = new ByteSource(stamped);
        in.getUnsigned();
        return in.hasRemaining() ? StoredRow.read(key, in) : null;
    }

    /** Replaces what an address holds, at a version newer than all others. Null is no row. */
    void write(long version, byte[] address, byte @Nullable [] latest, @Nullable StoredRow row) {
        if (latest != null) {
            keepOld(version, address, row == null, latest);
        }
        store.put(address, row == null ? ByteSink.prefixed(version, DELETED) : row.stamped(version));
    }

    private void keepOld(long replacedAt, byte[] address, boolean byDeletion, byte[] old) {
        if (!RecentHistory.accepts(address, old)) {
            storeOld(replacedAt, address, byDeletion, old);
            return;
        }
        recent.add(replacedAt, address, byDeletion, old);
        if (recent.bytes() > recentBudget) {
            recent.drainTo(this::storeOld);
        }
    }

    private void storeOld(long replacedAt, byte[] address, boolean byDeletion, byte[] old) {
        store.put(historyKey(replacedAt, address, byDeletion), old);
        writesSinceSweep++;
    }

    /** Makes the store hold all that a reader at a version needs. No cursor of the store may be open. */
    private void storeHistoryFor(long version) {
        if (recent.reachesPast(version)) {
            recent.drainTo(this::storeOld);
        }
    }

    /** Whether a sweep now would spare much of the history its way into the store. */
    boolean wantsSweep() {
        return recent.bytes() > recentBudget / 2;
    }

    void replay(long version, TableKey place, Change change) {
        byte[] address = TableKey.address(place.table(), place.key());
        byte[] latest = latest(address);
        write(
                version,
                address,
                latest,
                StoredRow.apply(place.key(), rowAt(version, place.key(), address, latest), change));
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
                storeHistoryFor(version.getAsLong());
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
        byte[] stamped = stampedAt(address, latest, version);
        return stamped == null ? null : valueOf(stamped);
    }

    private byte @Nullable [] stampedAt(byte[] address, byte @Nullable [] latest, long version) {
        byte[] stamped = latest;
        while (stamped != null && versionOf(stamped) > version) {
            storeHistoryFor(version);
            stamped = store.get(historyKey(versionOf(stamped), address, valueOf(stamped) == null));
        }
        return stamped;
    }

    /** The entries that the history has gained since the last call. */
    long takeGrowth() {
        long growth = writesSinceSweep;
        writesSinceSweep = 0;
        return growth;
    }

    /**
     * Forgets some of what only versions before the horizon could see, and says whether more is left. All other history is then
     * in the store, as a checkpoint needs it.
     */
    boolean sweep(long horizon, long maxEntries) {
        recent.dropIfSpent(horizon);
        recent.drainTo((replacedAt, address, byDeletion, old) -> {
            if (replacedAt > horizon) {
                storeOld(replacedAt, address, byDeletion, old);
            } else if (byDeletion) {
                forgetDeletion(address, replacedAt);
            }
        });
        byte[] end = historyKey(horizon + 1, new byte[0], false);
        Iterator<byte[]> old = new BatchedIterator<>(store, new KeyRange(sweepFrom, end, false), Entry::key);
        for (long swept = 0; swept < maxEntries && old.hasNext(); swept++) {
            sweepFrom = old.next();
            store.remove(sweepFrom);
            ByteSource in = new ByteSource().wrap(sweepFrom, HISTORY.length, sweepFrom.length);
            long replacedAt = in.getLong();
            if (in.getByte() == 1) {
                forgetDeletion(in.getRemaining(), replacedAt);
            }
        }
        return old.hasNext();
    }

    private void forgetDeletion(byte[] address, long deletedAt) {
        // The row is gone already if its table was dropped.
        byte[] stamped = store.get(address);
        if (stamped != null && versionOf(stamped) == deletedAt) {
            store.remove(address);
        }
    }

    private static byte[] historyKey(long replacedAt, byte[] address, boolean byDeletion) {
        return new ByteSink()
                .putRaw(HISTORY)
                .putLong(replacedAt)
                .putByte(byDeletion ? 1 : 0)
                .putRaw(address)
                .take();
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
