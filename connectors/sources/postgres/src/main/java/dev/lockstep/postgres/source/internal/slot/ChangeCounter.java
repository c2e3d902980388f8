package dev.lockstep.postgres.source.internal.slot;

import dev.lockstep.database.internal.TableChange;

/**
 * A listener that is told of the stream's changes without their rows, by the running stream or by a {@link
 * SlotPreview}.
 */
public interface ChangeCounter {
    /** @param sender the OID of a table or a partition */
    void count(long sender, TableChange.Operation operation);

    /** @param transaction the xid */
    void commit(String transaction);
}
