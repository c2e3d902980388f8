package dev.lockstep.postgres.source.internal.server;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.client.internal.PostgresClient;
import dev.lockstep.postgres.client.internal.PostgresTls;
import java.io.IOException;
import java.sql.SQLException;

/** Turns what the driver and the decoder throw into catalogued errors. */
public final class PostgresFailures {
    private PostgresFailures() {}

    /** The error for the first cause that says what went wrong. Without one, the fault lies in the decoding. */
    public static LockstepException of(PostgresAddress address, Throwable failure) {
        Throwable cause = failure;
        while (!(cause instanceof LockstepException || cause instanceof SQLException) && cause.getCause() != null) {
            cause = cause.getCause();
        }
        return catalogue(cause).with(Fact.SOURCE, address);
    }

    /**
     * At login, the state 55000 means that the database allows no connections for now, and not that a slot is invalid.
     */
    static LockstepException atLogin(PostgresAddress address, SQLException failure) {
        if (Poolers.rejectsReplication(failure)) {
            return Poolers.noReplication(PostgresClient.messageOf(failure)).with(Fact.SOURCE, address);
        }
        return "55000".equals(failure.getSQLState())
                ? ErrorCode.SOURCE_UNAVAILABLE
                        .error(PostgresClient.messageOf(failure), failure)
                        .with(Fact.SOURCE, address)
                : of(address, failure);
    }

    private static LockstepException catalogue(Throwable cause) {
        if (cause instanceof LockstepException catalogued) {
            return catalogued;
        }
        if (cause instanceof SQLException sql) {
            ErrorCode code = PostgresTls.isRefusal(sql)
                    ? ErrorCode.SOURCE_LOGIN_REFUSED
                    : codeOf(requireNonNullElse(sql.getSQLState(), ""));
            return code.error(PostgresClient.messageOf(sql), sql);
        }
        if (cause instanceof IOException) {
            return ErrorCode.SOURCE_UNAVAILABLE.error("the connection failed: " + cause.getMessage(), cause);
        }
        if (cause instanceof OutOfMemoryError) {
            return ErrorCode.MEMORY_EXHAUSTED.error("the next change does not fit in the heap", cause);
        }
        return ErrorCode.EVENT_MALFORMED.error("the next change cannot be decoded: " + cause.getMessage(), cause);
    }

    private static ErrorCode codeOf(String sqlState) {
        return switch (sqlState) {
            // Unknown role, wrong password, unknown database, no password to give.
            case "28000", "28P01", "3D000", "08004" -> ErrorCode.SOURCE_LOGIN_REFUSED;
            // No privilege, no free slot.
            case "42501", "53400" -> ErrorCode.SOURCE_SETUP;
            // The slot is invalidated, it or the publication is gone, its log is gone.
            case "55000", "42704", "58P01" -> ErrorCode.SLOT_LOST;
            case "55006" -> ErrorCode.SLOT_BUSY;
            default -> ErrorCode.SOURCE_UNAVAILABLE;
        };
    }
}
