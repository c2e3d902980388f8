package dev.lockstep.transaction.internal;

import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** What it takes to apply events to one table: its rows by key, wherever they are kept. */
public interface KeyedRows {
    @Nullable
    StoredRow get(byte[] key);

    Iterator<StoredRow> all();

    void set(StoredRow row);

    void remove(byte[] key);
}
