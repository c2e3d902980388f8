package dev.lockstep.mysql.source.internal.ddl;

import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.mysql.source.internal.server.ServerSettings;
import java.util.Optional;
import java.util.Set;

/**
 * What a statement does to the table that a store follows under a name. The store follows its table through a rename, unless
 * another table takes the name by which the views know it, as when gh-ost swaps in its copy.
 *
 * @param name the table to follow after the statement
 * @param isReplaced whether that is another table than before
 */
public record NameTransfer(RelationName name, boolean isReplaced) {
    /** @param inUse the names by which the views know the table */
    public static NameTransfer of(
            MySqlStatement statement, RelationName before, Set<RelationName> inUse, ServerSettings server) {
        NameTransfer transfer = new NameTransfer(before, false);
        for (MySqlStatement.Rename rename : statement.renames()) {
            if (server.isSameTable(rename.from(), transfer.name)) {
                transfer = new NameTransfer(rename.to(), transfer.isReplaced);
            } else if (server.isSameTable(rename.to(), transfer.name)
                    || transfer.yieldsTo(rename.to(), inUse, server)) {
                transfer = new NameTransfer(rename.to(), true);
            }
        }
        Optional<RelationName> created = statement.createdTable();
        return created.isPresent() && transfer.yieldsTo(created.get(), inUse, server)
                ? new NameTransfer(created.get(), true)
                : transfer;
    }

    private boolean yieldsTo(RelationName other, Set<RelationName> inUse, ServerSettings server) {
        return inUse.stream().anyMatch(used -> server.isSameTable(used, other))
                && inUse.stream().noneMatch(used -> server.isSameTable(used, name));
    }
}
