package dev.lockstep.mysql.source.internal.table;

import dev.lockstep.spi.internal.source.Ingest;
import java.util.Set;

/**
 * The stored columns that are no longer those for which the views were planned.
 *
 * @param definition the table's columns now, for people
 */
public record ChangedColumns(Set<String> names, String definition) {
    public void reportTo(Ingest ingest, int table) {
        if (!names.isEmpty()) {
            ingest.alter(table, names, definition);
        }
    }
}
