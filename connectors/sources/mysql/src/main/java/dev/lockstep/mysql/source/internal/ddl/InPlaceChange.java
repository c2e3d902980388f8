package dev.lockstep.mysql.source.internal.ddl;

import dev.lockstep.spi.internal.source.TypedTable;
import java.util.function.Predicate;

/** What a statement does to a followed table that needs no copy of it. */
public sealed interface InPlaceChange {
    /** The table with its new origin. */
    TypedTable table();

    /** The store's columns and rows stay, as when a partition is added. */
    record NewOrigin(TypedTable table) implements InPlaceChange {}

    /** The table has a new name, columns or key, and the stored values stand. */
    record NewDefinition(TypedTable table) implements InPlaceChange {}

    /** @param isGone fails with SCHEMA_CHANGED at a row that it cannot place */
    record EmptiedPartitions(TypedTable table, Predicate<byte[]> isGone) implements InPlaceChange {}
}
