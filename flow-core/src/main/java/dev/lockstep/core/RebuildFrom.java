package dev.lockstep.core;

/** Where a rebuild takes a view's tables from. */
public enum RebuildFrom {
    /** The store's own copy. */
    STORED_TABLES,

    /** A new snapshot of the source, which replaces the store's copy. */
    SOURCE
}
