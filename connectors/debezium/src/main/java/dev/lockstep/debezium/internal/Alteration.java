package dev.lockstep.debezium.internal;

import dev.lockstep.format.internal.source.Ingest;
import java.util.Set;

/** Stored columns that the source has changed, if any, and its definition of their table. */
record Alteration(Set<String> columns, String definition) {
    void reportTo(Ingest ingest, int table) {
        if (!columns.isEmpty()) {
            ingest.alter(table, columns, definition);
        }
    }
}
