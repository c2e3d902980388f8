package dev.lockstep.transaction.internal.kv;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Passes on the sorted entries of the holders that are in use, and adds up each one's share. */
final class HolderSieve implements Cursor {
    private static final long NOBODY = 0;

    private final Cursor entries;
    private final LongPredicate inUse;
    private final List<Share> shares = new ArrayList<>();
    private long holder = NOBODY;
    private boolean isKept;
    private long bytes;
    private byte[] firstKey = {};
    private byte[] lastKey = {};

    HolderSieve(Cursor entries, LongPredicate inUse) {
        this.entries = entries;
        this.inUse = inUse;
    }

    @Override
    public @Nullable Entry next() {
        for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
            turnTo(Keys.holder(entry.key()));
            if (isKept) {
                firstKey = bytes == 0 ? entry.key() : firstKey;
                lastKey = entry.key();
                bytes += entry.key().length + entry.value().length;
                return entry;
            }
        }
        turnTo(NOBODY);
        return null;
    }

    private void turnTo(long next) {
        if (next != holder) {
            if (bytes > 0) {
                shares.add(Share.of(holder, bytes, firstKey, lastKey));
            }
            holder = next;
            isKept = inUse.test(next);
            bytes = 0;
        }
    }

    /** Complete once the entries have ended. */
    List<Share> shares() {
        return List.copyOf(shares);
    }
}
