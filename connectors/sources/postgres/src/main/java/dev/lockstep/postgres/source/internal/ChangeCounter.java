package dev.lockstep.postgres.source.internal;

import dev.lockstep.debezium.engine.internal.RowChange;

/** Takes the stream's changes without their rows, from the running stream or from a {@link SlotPreview}. */
interface ChangeCounter {
    /** @param sender the OID of a table or a partition */
    void count(long sender, RowChange.Operation operation);

    /** @param transaction the xid */
    void commit(String transaction);
}
