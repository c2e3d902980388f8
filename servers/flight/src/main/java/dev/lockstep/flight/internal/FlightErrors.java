package dev.lockstep.flight.internal;

import dev.lockstep.access.internal.Principal;
import dev.lockstep.access.internal.Redaction;
import dev.lockstep.core.internal.query.QueryErrors;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import org.apache.arrow.flight.CallStatus;
import org.apache.arrow.flight.ErrorFlightMetadata;
import org.apache.arrow.flight.FlightRuntimeException;

/** Turns a catalogued error into a Flight status. */
final class FlightErrors {
    /** A description travels in a header, whose size clients limit. */
    private static final int MAX_CHARACTERS = 800;

    private FlightErrors() {}

    static FlightRuntimeException of(LockstepException error, Principal caller) {
        String report = QueryErrors.report(Redaction.of(error, caller))
                + (error.code() == ErrorCode.SQL_UNKNOWN_NAME && !caller.hasToken()
                        ? " A server without --tokens shows only views."
                        : "");
        ErrorFlightMetadata trailers = new ErrorFlightMetadata();
        trailers.insert("lockstep-error", error.code().name());
        return statusOf(error.code())
                .withDescription(
                        report.length() > MAX_CHARACTERS ? report.substring(0, MAX_CHARACTERS) + "..." : report)
                .withMetadata(trailers)
                .toRuntimeException();
    }

    private static CallStatus statusOf(ErrorCode code) {
        return switch (code) {
            case TOKEN_REFUSED -> CallStatus.UNAUTHENTICATED;
            case ACCESS_DENIED -> CallStatus.UNAUTHORIZED;
            case SERVER_BUSY, QUERY_TOO_LARGE, MEMORY_EXHAUSTED -> CallStatus.RESOURCE_EXHAUSTED;
            case QUERY_TIMED_OUT, LEASE_EXPIRED -> CallStatus.TIMED_OUT;
            case QUERY_CANCELLED -> CallStatus.CANCELLED;
            case VIEW_UNKNOWN, VIEW_RETIRED, VIEW_RESET, TICKET_UNKNOWN -> CallStatus.NOT_FOUND;
            case REVISION_UNKNOWN, REVISION_GONE, VERSION_UNKNOWN, VERSION_GONE, VERSION_SKIPPED ->
                CallStatus.NOT_FOUND;
            case STORE_DAMAGED -> CallStatus.INTERNAL;
            default ->
                switch (code.errorClass()) {
                    case BUG -> CallStatus.INTERNAL;
                    case UNAVAILABLE -> CallStatus.UNAVAILABLE;
                    case REFUSED, BAD_DATA -> CallStatus.INVALID_ARGUMENT;
                };
        };
    }
}
