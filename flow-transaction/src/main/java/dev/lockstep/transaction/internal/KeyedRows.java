package dev.lockstep.transaction.internal;

import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** One table's rows by key, which is all that applying events needs. The engine and Flink each implement it. */
public interface KeyedRows {
    @Nullable
    StoredRow get(byte[] key);

    Iterator<StoredRow> all();

    void set(StoredRow row);

    void remove(byte[] key);
}
