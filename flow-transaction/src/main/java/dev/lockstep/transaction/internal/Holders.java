package dev.lockstep.transaction.internal;

import dev.lockstep.transaction.internal.kv.Keys;
import java.util.HashSet;
import java.util.Set;
import java.util.function.LongPredicate;

/**
 * The tables and the owners of state that are still in use. What any other holds is dropped as runs are written, so
 * forgetting one costs nothing at the time. Some of it may linger, so a number is used again only after clearing.
 */
public record Holders(Set<Integer> tables, Set<Integer> owners) {
    public Holders {
        tables = Set.copyOf(tables);
        owners = Set.copyOf(owners);
    }

    LongPredicate inUse() {
        Set<Long> holders = new HashSet<>();
        holders.add(Keys.holder(Keys.space(TableKey.OWNER, TableKey.HISTORY_SPACE)));
        tables.forEach(table -> holders.add(Keys.holder(TableKey.space(table))));
        owners.forEach(owner -> holders.add(Keys.holder(Keys.partitionedSpaces(owner))));
        return holders::contains;
    }
}
