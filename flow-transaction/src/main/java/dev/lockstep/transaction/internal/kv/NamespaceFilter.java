package dev.lockstep.transaction.internal.kv;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Filters sorted entries down to those of the {@linkplain Keys#namespace namespaces} in use, and measures each namespace's
 * part.
 */
final class NamespaceFilter implements Cursor {
    private static final long NOBODY = 0;

    private final Cursor entries;
    private final LongPredicate inUse;
    private final List<NamespaceSpan> spans = new ArrayList<>();
    private long namespace = NOBODY;
    private boolean isKept;
    private long bytes;
    private byte[] firstKey = {};
    private byte[] lastKey = {};

    NamespaceFilter(Cursor entries, LongPredicate inUse) {
        this.entries = entries;
        this.inUse = inUse;
    }

    @Override
    public @Nullable Entry next() {
        for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
            turnTo(Keys.namespace(entry.key()));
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
        if (next != namespace) {
            if (bytes > 0) {
                spans.add(NamespaceSpan.of(namespace, bytes, firstKey, lastKey));
            }
            namespace = next;
            isKept = inUse.test(next);
            bytes = 0;
        }
    }

    /** Each namespace's part of the entries. It is complete once all of them have been read. */
    List<NamespaceSpan> spans() {
        return List.copyOf(spans);
    }
}
