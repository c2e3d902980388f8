package dev.lockstep.mysql.source.internal.table;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.mysql.ddl.internal.Cascade;
import dev.lockstep.mysql.ddl.internal.MySqlTable;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds what the foreign keys that a table has gained mean for its views, on a server that does not log their actions. */
final class NewCascades {
    private NewCascades() {}

    /**
     * The columns that an action can now change. Fails with VIEW_MAY_DIFFER if one can take rows away.
     *
     * @param known those that the table had before, which every view either does not depend on or has accepted
     */
    static Set<String> changedColumns(List<Cascade> known, List<Cascade> cascades, MySqlTable table) {
        if (known.stream().anyMatch(cascade -> cascade.displacesRows(table.key()))) {
            return Set.of();
        }
        for (Cascade cascade : cascades) {
            if (cascade.displacesRows(table.key())) {
                throw ErrorCode.VIEW_MAY_DIFFER
                        .error("the table has changed: " + cascade.cause())
                        .with(Fact.REMEDY, Caveat.Hazard.CASCADE.acceptance());
            }
        }
        return table.names().stream()
                .filter(column -> updates(cascades, column) && !updates(known, column))
                .collect(Collectors.toSet());
    }

    private static boolean updates(List<Cascade> cascades, String column) {
        return cascades.stream().flatMap(cascade -> cascade.updated().stream()).anyMatch(column::equalsIgnoreCase);
    }
}
