package dev.lockstep.transaction.internal.kv;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Filters sorted entries down to those of the {@linkplain Keys#holder holders} in use, and measures each holder's
 * part.
 */
final class HolderFilter implements Cursor {
    private static final long NOBODY = 0;

    private final Cursor entries;
    private final LongPredicate inUse;
    private final List<HolderSpan> spans = new ArrayList<>();
    private long holder = NOBODY;
    private boolean isKept;
    private long bytes;
    private byte[] firstKey = {};
    private byte[] lastKey = {};

    HolderFilter(Cursor entries, LongPredicate inUse) {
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
                spans.add(HolderSpan.of(holder, bytes, firstKey, lastKey));
            }
            holder = next;
            isKept = inUse.test(next);
            bytes = 0;
        }
    }

    /** Each holder's part of the entries. It is complete once all of them have been read. */
    List<HolderSpan> spans() {
        return List.copyOf(spans);
    }
}
