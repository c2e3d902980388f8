package dev.lockstep.database.internal;

import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.TableReporter;
import java.util.Set;

/**
 * The stored columns that are no longer those for which the views were planned. There may be none.
 *
 * @param definition the table's columns now, for people
 */
public record ChangedColumns(Set<String> names, String definition) {
    public void reportTo(TableReporter reporter, TypedTable table) {
        if (!names.isEmpty()) {
            reporter.columnsChanged(table, names, definition);
        }
    }
}
