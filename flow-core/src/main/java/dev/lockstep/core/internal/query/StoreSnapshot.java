package dev.lockstep.core.internal.query;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.format.internal.row.KeySpans;
import java.nio.file.Path;

/** A store's catalog at one moment, with its tables kept readable as they were then, until it is closed. */
public interface StoreSnapshot extends AutoCloseable {
    /** The store, whose views are read from their files. */
    Path folder();

    StoreCatalog catalog();

    /** The newest version that was published then. */
    long version();

    /** Keeps the tables readable from another version on instead, or from the oldest that is left, and says from which. */
    long keepFrom(long version);

    TablePage read(int table, long version, KeySpans keys);

    @Override
    void close();
}
