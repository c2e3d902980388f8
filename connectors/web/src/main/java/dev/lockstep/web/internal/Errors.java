package dev.lockstep.web.internal;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import org.eclipse.jetty.http.HttpStatus;

/** Catalogued errors as HTTP has them. */
final class Errors {
    private static final Set<Fact> OF_THE_STORE = Set.of(Fact.FILE, Fact.SOURCE, Fact.SLOT, Fact.SINK, Fact.TOPIC);

    private Errors() {}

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

    /** The field {@code error}. What may speak of the store's files or its source is only for those who may read all. */
    static void write(LockstepException error, boolean mayReadAll, JsonGenerator json) throws IOException {
        ErrorCode code = error.code();
        boolean hidesMessage = !mayReadAll
                && (code.errorClass() == ErrorClass.BUG
                        || error.facts().keySet().stream().anyMatch(OF_THE_STORE::contains));
        json.writeObjectFieldStart("error");
        json.writeStringField("code", code.name());
        json.writeStringField("message", hidesMessage ? code.meaning() : error.getMessage());
        for (Map.Entry<Fact, String> fact : error.facts().entrySet()) {
            if (mayReadAll || !OF_THE_STORE.contains(fact.getKey())) {
                json.writeStringField(fact.getKey().label(), fact.getValue());
            }
        }
        json.writeStringField("next", code == ErrorCode.BAD_ARGUMENT ? "See docs/http.md." : code.nextAction());
        json.writeEndObject();
    }
}
