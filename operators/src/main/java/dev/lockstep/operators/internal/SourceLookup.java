package dev.lockstep.operators.internal;

import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.transaction.internal.FlowTransaction;
import org.jspecify.annotations.Nullable;

/** Reads single rows of the tables that users' operators look up. */
@FunctionalInterface
public interface SourceLookup {
    /** For plans that look nothing up. */
    SourceLookup NONE = (transaction, table, key) -> {
        throw new IllegalStateException("no way to look up " + table.name() + " was given");
    };

    /** The row that a key had at the transaction's version, with the relation's columns, or null. */
    byte @Nullable [] row(FlowTransaction transaction, Relation table, byte[] key);
}
