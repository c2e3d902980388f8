package dev.lockstep.http.internal;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lockstep.access.internal.Principal;
import dev.lockstep.access.internal.Redaction;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.io.IOException;
import java.util.Map;
import org.eclipse.jetty.http.HttpStatus;

/** Turns a catalogued error into its HTTP form. */
final class HttpErrors {
    private HttpErrors() {}

    static int statusOf(LockstepException error) {
        return switch (error.code()) {
            case BAD_ARGUMENT -> HttpStatus.BAD_REQUEST_400;
            case TOKEN_REFUSED -> HttpStatus.UNAUTHORIZED_401;
            case ACCESS_DENIED, ORIGIN_REFUSED -> HttpStatus.FORBIDDEN_403;
            case VIEW_UNKNOWN, REVISION_UNKNOWN -> HttpStatus.NOT_FOUND_404;
            case VIEW_RETIRED, VIEW_RESET, REVISION_GONE -> HttpStatus.GONE_410;
            case STORE_DAMAGED -> HttpStatus.INTERNAL_SERVER_ERROR_500;
            default ->
                switch (error.code().errorClass()) {
                    case REFUSED, BAD_DATA -> HttpStatus.CONFLICT_409;
                    case UNAVAILABLE -> HttpStatus.SERVICE_UNAVAILABLE_503;
                    case BUG -> HttpStatus.INTERNAL_SERVER_ERROR_500;
                };
        };
    }

    /** The field {@code error}. */
    static void write(LockstepException error, Principal caller, JsonGenerator json) throws IOException {
        LockstepException told = Redaction.of(error, caller);
        ErrorCode code = told.code();
        json.writeObjectFieldStart("error");
        json.writeStringField("code", code.name());
        json.writeStringField("message", told.plainMessage());
        for (Map.Entry<Fact, String> fact : told.facts().entrySet()) {
            json.writeStringField(fact.getKey().label(), fact.getValue());
        }
        json.writeStringField("next", code == ErrorCode.BAD_ARGUMENT ? "See docs/guides/http.md." : told.nextAction());
        json.writeEndObject();
    }
}
