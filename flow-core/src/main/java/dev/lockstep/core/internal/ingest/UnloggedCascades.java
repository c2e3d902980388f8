package dev.lockstep.core.internal.ingest;

import dev.lockstep.core.internal.catalog.TableLayout;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.transaction.internal.KeyedRows;
import dev.lockstep.transaction.internal.StoredRow;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Describes the changes that foreign-key cascades may have made to a table with no event. Any view that reads the
 * affected data was refused or has accepted the difference, so an event that differs from the stored rows only in this
 * way is not an error.
 *
 * @param slots those of the columns that an action changes
 *
 * @param freesKeys whether an action deletes rows or changes their keys, so that a stored key can come again
 */
public record UnloggedCascades(TableLayout layout, Set<Integer> slots, boolean freesKeys) {
    public static UnloggedCascades of(RelationName table, TableLayout layout, List<Caveat> known) {
        List<Caveat> own = known.stream()
                .filter(caveat -> caveat.hazard() == Caveat.Hazard.CASCADE
                        && caveat.table().equals(table))
                .toList();
        List<String> names = layout.schema().names();
        return new UnloggedCascades(
                layout,
                own.stream()
                        .flatMap(caveat -> caveat.columns().stream())
                        .filter(names::contains)
                        .map(name -> layout.slots().get(names.indexOf(name)))
                        .collect(Collectors.toSet()),
                own.stream().anyMatch(caveat -> caveat.columns().isEmpty()));
    }

    /** Whether the row that an event names by its key can be stored under another. */
    public boolean changesKeys() {
        return layout.storedSchema().key().orElse(List.of()).stream().anyMatch(slots::contains);
    }

    /**
     * A stored row that an action can have turned into this one. It reads the whole table. Where several fit, they differ
     * only in the columns of the action.
     */
    public @Nullable StoredRow search(KeyedRows rows, byte[] image) {
        if (changesKeys() || (layout.schema().key().isEmpty() && !slots.isEmpty())) {
            for (Iterator<StoredRow> all = rows.all(); all.hasNext(); ) {
                StoredRow row = all.next();
                if (OldRowCheck.firstSlot(layout, row.row(), image, slots) < 0) {
                    return row;
                }
            }
        }
        return null;
    }
}
