package dev.lockstep.flight.internal;

import dev.lockstep.access.internal.AccessPolicy;
import dev.lockstep.access.internal.Caller;
import dev.lockstep.access.internal.Principal;
import dev.lockstep.core.internal.query.VersionChoice;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import org.apache.arrow.flight.CallHeaders;
import org.apache.arrow.flight.CallStatus;
import org.apache.arrow.flight.FlightProducer.CallContext;
import org.apache.arrow.flight.FlightServerMiddleware;
import org.jspecify.annotations.Nullable;

/** The middleware that checks each call's token, and keeps its caller and the version that its headers ask for. */
record CallerHeaders(
        Caller caller, @Nullable String version, @Nullable String asOf) implements FlightServerMiddleware {
    static final Key<CallerHeaders> KEY = Key.of("lockstep");

    static Factory<CallerHeaders> of(AccessPolicy access) {
        return (info, headers, context) -> {
            try {
                return new CallerHeaders(
                        access.admit(headers.get("authorization")),
                        headers.get("lockstep-version"),
                        headers.get("lockstep-as-of"));
            } catch (LockstepException e) {
                throw FlightErrors.of(e, Principal.NOBODY);
            }
        };
    }

    static CallerHeaders of(CallContext context) {
        return context.getMiddleware(KEY);
    }

    VersionChoice when() {
        if (version != null && !version.matches("\\d{1,18}")) {
            throw ErrorCode.BAD_ARGUMENT.error("the header lockstep-version takes a number, not '" + version + "'");
        }
        return VersionChoice.of(version == null ? null : Long.valueOf(version), asOf);
    }

    @Override
    public void onBeforeSendingHeaders(CallHeaders outgoing) {}

    @Override
    public void onCallCompleted(CallStatus status) {}

    @Override
    public void onCallErrored(Throwable error) {}
}
