package dev.lockstep.mysql.source.internal.ddl;

import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.mysql.source.internal.server.ServerSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;

/**
 * What a statement does to the table that a store follows under a name. The store follows its table through a rename, unless
 * another table takes a name that the views use or the one that it has last left, as when gh-ost swaps in its copy. Once the views use
 * the new name, the old ones no longer count.
 *
 * @param name the table to follow after the statement
 * @param isReplaced whether that is another table than before
 */
public record NameTransfer(RelationName name, boolean isReplaced) {
    /** @param inUse the names by which the views know the table */
    static NameTransfer of(MySqlStatement statement, Renames before, Set<RelationName> inUse, ServerSettings server) {
        List<RelationName> open = new ArrayList<>(inUse);
        open.add(before.table());
        before.previousTable().ifPresent(open::add);
        BiPredicate<RelationName, RelationName> yields =
                (present, taken) -> open.stream().anyMatch(name -> server.isSameTable(name, taken))
                        && inUse.stream().noneMatch(name -> server.isSameTable(name, present));

        NameTransfer transfer = new NameTransfer(before.table(), false);
        for (MySqlStatement.Rename rename : statement.renames()) {
            if (server.isSameTable(rename.from(), transfer.name)) {
                transfer = new NameTransfer(rename.to(), transfer.isReplaced);
            } else if (server.isSameTable(rename.to(), transfer.name) || yields.test(transfer.name, rename.to())) {
                transfer = new NameTransfer(rename.to(), true);
            }
        }
        // A CREATE TABLE IF NOT EXISTS under the table's own name has made nothing.
        return statement
                .createdTable()
                .filter(created -> !server.isSameTable(created, before.table()) && yields.test(before.table(), created))
                .map(created -> new NameTransfer(created, true))
                .orElse(transfer);
    }
}
