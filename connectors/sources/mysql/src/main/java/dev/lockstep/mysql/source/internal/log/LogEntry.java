package dev.lockstep.mysql.source.internal.log;

import dev.lockstep.format.internal.type.RelationName;
import java.util.Set;

/** Something in a transaction that may change a table. */
public sealed interface LogEntry permits LoggedRows, LoggedStatement, LogEntry.Gap {
    /**
     * Changes may be missing here.
     *
     * @param tables those concerned, or none for all
     */
    record Gap(String cause, Set<RelationName> tables) implements LogEntry {
        public Gap(String cause) {
            this(cause, Set.of());
        }
    }
}
