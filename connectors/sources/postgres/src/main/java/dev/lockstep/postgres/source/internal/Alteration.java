package dev.lockstep.postgres.source.internal;

import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceTable;
import java.util.HashSet;
import java.util.Set;

/** Stored columns that the source has changed, if any, and its definition of their table. */
record Alteration(Set<String> columns, String definition) {
    SourceTable applyTo(SourceTable table) {
        Set<String> altered = new HashSet<>(table.altered());
        altered.addAll(columns);
        return new SourceTable(table.number(), table.relation(), table.origin(), altered, table.omitted());
    }

    void reportTo(Ingest ingest, int table) {
        if (!columns.isEmpty()) {
            ingest.alter(table, columns, definition);
        }
    }
}
