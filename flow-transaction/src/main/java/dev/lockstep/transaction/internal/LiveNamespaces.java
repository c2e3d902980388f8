package dev.lockstep.transaction.internal;

import dev.lockstep.transaction.internal.kv.Keys;
import java.util.HashSet;
import java.util.Set;
import java.util.function.LongPredicate;

/**
 * The table numbers and the operator-state numbers that are still in use. The entries of any other number are dropped
 * as runs are written, so forgetting a table or a view costs no deletes. Some of those entries may linger, so a number
 * must be cleared before it is used again.
 */
public record LiveNamespaces(Set<Integer> tables, Set<Integer> owners) {
    public LiveNamespaces {
        tables = Set.copyOf(tables);
        owners = Set.copyOf(owners);
    }

    LongPredicate inUse() {
        Set<Long> namespaces = new HashSet<>();
        namespaces.add(Keys.namespace(Keys.space(TableKey.OWNER, TableKey.HISTORY_SPACE)));
        tables.forEach(table -> namespaces.add(Keys.namespace(TableKey.space(table))));
        owners.forEach(owner -> namespaces.add(Keys.namespace(Keys.partitionedSpaces(owner))));
        return namespaces::contains;
    }
}
