package dev.lockstep.transaction.internal.kv;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Entries in key order, or in reverse. A write to the store ends a cursor's use. */
@FunctionalInterface
public interface Cursor {
    Cursor EMPTY = () -> null;

    /** The next entry, or null from the end on. */
    @Nullable
    Entry next();

    default void forEachRemaining(Consumer<Entry> action) {
        for (Entry entry = next(); entry != null; entry = next()) {
            action.accept(entry);
        }
    }
}
