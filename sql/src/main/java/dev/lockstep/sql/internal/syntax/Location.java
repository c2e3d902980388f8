package dev.lockstep.sql.internal.syntax;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;

/** A place in a flow. Lines and the characters within them count from 1. */
public record Location(String file, int line, int position) {
    public LockstepException error(ErrorCode code, String message) {
        return locate(code.error(message));
    }

    public LockstepException locate(LockstepException error) {
        return error.with(Fact.FILE, file).with(Fact.LINE, line).with(Fact.POSITION, position);
    }

    public LockstepException unsupported(String construct) {
        return error(ErrorCode.SQL_UNSUPPORTED, construct + " is not supported");
    }

    public LockstepException invalid(String message) {
        return error(ErrorCode.SQL_INVALID, message);
    }

    /** Refuses what would exhaust the stack or the heap if it went on growing. */
    public void checkLimit(String what, int need, int limit) {
        if (need > limit) {
            throw error(ErrorCode.SQL_UNSUPPORTED, "the query has more than " + limit + " " + what)
                    .with(Fact.LIMIT, limit);
        }
    }
}
