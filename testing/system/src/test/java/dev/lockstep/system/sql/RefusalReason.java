package dev.lockstep.system.sql;

import dev.lockstep.format.error.LockstepException;
import java.sql.SQLException;

/** Why an expression is refused, in terms that PostgreSQL's SQLSTATEs and our error codes share. */
enum RefusalReason {
    SYNTAX,
    UNKNOWN_NAME,
    TYPES,
    COLLATION_CONFLICT,
    DIVISION_BY_ZERO,
    OUT_OF_RANGE,
    INVALID_VALUE,
    /** PostgreSQL never gives this one, so a gap in our SQL cannot pass for a refusal of its own. */
    UNSUPPORTED;

    /** The message decides only where PostgreSQL files several reasons under one SQLSTATE. */
    static RefusalReason of(SQLException refusal) {
        String state = refusal.getSQLState();
        String message = refusal.getMessage();
        return switch (state) {
            case "22012" -> DIVISION_BY_ZERO;
            case "22001", "22003", "22015" -> OUT_OF_RANGE;
            case "22007" -> message.contains("12-hour clock") ? OUT_OF_RANGE : INVALID_VALUE;
            case "22008" -> message.contains("stride") ? INVALID_VALUE : OUT_OF_RANGE;
            case "54000" -> message.contains("character") ? INVALID_VALUE : OUT_OF_RANGE;
            case "0A000" -> INVALID_VALUE;
            case "42601" -> message.contains("decimal points") ? INVALID_VALUE : SYNTAX;
            case "42704" -> UNKNOWN_NAME;
            case "42725", "42804", "42809", "42846", "42883", "42P18" -> TYPES;
            case "42P21", "42P22" -> COLLATION_CONFLICT;
            default -> {
                if (!state.startsWith("22")) {
                    throw new AssertionError("PostgreSQL gave SQLSTATE " + state, refusal);
                }
                yield INVALID_VALUE;
            }
        };
    }

    /** What is wrong with a constant is found while planning, and so has one of the two general codes for SQL. */
    static RefusalReason of(LockstepException refusal) {
        String message = refusal.plainMessage();
        return switch (refusal.code()) {
            case SQL_SYNTAX -> SYNTAX;
            case SQL_UNKNOWN_NAME, COLLATION_UNAVAILABLE -> UNKNOWN_NAME;
            case SQL_TYPE_MISMATCH -> TYPES;
            case DIVISION_BY_ZERO -> DIVISION_BY_ZERO;
            case VALUE_OUT_OF_RANGE -> OUT_OF_RANGE;
            case VALUE_INVALID -> message.contains("cannot be compared") ? TYPES : INVALID_VALUE;
            case SQL_INVALID -> ofInvalidSql(message);
            case SQL_UNSUPPORTED ->
                message.contains("invalid input syntax") || message.contains("in a template")
                        ? INVALID_VALUE
                        : UNSUPPORTED;
            default -> throw new AssertionError("an expression gave " + refusal.code(), refusal);
        };
    }

    private static RefusalReason ofInvalidSql(String message) {
        if (message.contains("out of range") || message.contains("overflow")) {
            return OUT_OF_RANGE;
        } else if (message.contains("collation")) {
            return COLLATION_CONFLICT;
        } else if (message.contains("is given twice")) {
            return TYPES;
        }
        return message.contains("cannot follow") ? SYNTAX : INVALID_VALUE;
    }
}
