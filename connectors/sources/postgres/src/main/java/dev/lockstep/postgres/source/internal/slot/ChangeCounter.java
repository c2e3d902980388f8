package dev.lockstep.postgres.source.internal.slot;

import dev.lockstep.database.internal.TableChange;

/** Takes the stream's changes without their rows, from the running stream or from a {@link SlotPreview}. */
public interface ChangeCounter {
    /** @param sender the OID of a table or a partition */
    void count(long sender, TableChange.Operation operation);

    /** @param transaction the xid */
    void commit(String transaction);
}
