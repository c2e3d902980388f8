package dev.lockstep.database.internal;

import dev.lockstep.format.error.LockstepException;

/** Tells the errors that concern one table from those that concern the whole source. */
public final class TableFailures {
    private TableFailures() {}

    /** Whether a change does not fit its table's columns or stored rows, so that reading it again would not help. */
    public static boolean isMismatch(LockstepException error) {
        return switch (error.code()) {
            case SCHEMA_CHANGED, ROW_UNIDENTIFIED, ROW_NOT_FOUND, ROW_DUPLICATED, ROW_CONTRADICTED -> true;
            default -> false;
        };
    }

    /** Whether a table can get no snapshot until somebody changes it, the server or the flow. */
    static boolean preventsSnapshot(LockstepException error) {
        return switch (error.code()) {
            case SOURCE_SETUP, SOURCE_LOGIN_REFUSED, REPLICA_IDENTITY_MISSING, VIEW_MAY_DIFFER -> true;
            default -> isMismatch(error);
        };
    }
}
