package dev.lockstep.postgres.source.internal.catalog;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.TypedTable;

/** The errors for a table that cannot be followed any further. */
public final class TableLoss {
    private TableLoss() {}

    public static LockstepException of(TypedTable table, String reason) {
        return ErrorCode.SCHEMA_CHANGED
                .error(table.name() + " cannot be followed: " + reason)
                .with(Fact.TABLE, table.name());
    }

    public static LockstepException gone(TypedTable table) {
        return of(table, reasonForAbsence(table));
    }

    /** Why no table stands for a stored one. */
    public static String reasonForAbsence(TypedTable table) {
        return !table.origin().isEmpty() && NameTrails.of(table).table().holder() == NameTrail.UNTRACEABLE
                ? "other tables have had its names, and none can be shown to continue it"
                : "it was dropped";
    }
}
