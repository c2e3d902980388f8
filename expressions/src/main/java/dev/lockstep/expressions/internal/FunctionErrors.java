package dev.lockstep.expressions.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;

/** The errors that functions of several families raise. */
public final class FunctionErrors {
    private FunctionErrors() {}

    public static LockstepException divisionByZero() {
        return ErrorCode.DIVISION_BY_ZERO.error("division by zero");
    }

    public static LockstepException invalid(String message) {
        return ErrorCode.VALUE_INVALID.error(message);
    }
}
