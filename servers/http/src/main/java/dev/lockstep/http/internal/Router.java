package dev.lockstep.http.internal;

import dev.lockstep.access.internal.AccessPolicy;
import dev.lockstep.access.internal.Caller;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Optional;
import java.util.function.Consumer;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/** Checks each request's host, origin, method and token, in that order, and then passes it to the endpoint of its path. */
final class Router extends Handler.Abstract {
    private static final String METHODS = "GET, HEAD, OPTIONS";
    private static final String DELTAS = "/api/deltas";

    private final AccessPolicy access;
    private final OriginCheck origins;
    private final Consumer<String> notices;
    private final RowsEndpoint rows = new RowsEndpoint();
    private final DeltasEndpoint subscriptions;
    private volatile @Nullable ServedEngine served;

    Router(HttpSettings settings, Consumer<String> notices) {
        this.access = settings.access();
        this.origins = new OriginCheck(settings);
        this.subscriptions = new DeltasEndpoint(settings.maxSubscribers());
        this.notices = notices;
    }

    /** Answers for this engine from now on, in place of any earlier one. */
    synchronized void serve(ServedEngine engine) {
        stopServing();
        served = engine;
    }

    /** From now on, a request for data is told that the engine is stopping. */
    synchronized void stopServing() {
        Optional.ofNullable(served).ifPresent(ServedEngine::close);
    }

    @Override
    public boolean handle(Request request, Response response, Callback done) {
        HttpCall call = new HttpCall(request, response);
        try {
            answerOrRefuse(call);
            done.succeeded();
        } catch (IOException | InterruptedException e) {
            done.failed(e);
        }
        return true;
    }

    /** Answers a request that Jetty itself refuses with our JSON error, in place of Jetty's HTML page. */
    static boolean refuseMalformed(Request request, Response response, Callback done) throws IOException {
        int status = response.getStatus();
        ErrorCode code = status == HttpStatus.INTERNAL_SERVER_ERROR_500 ? ErrorCode.INTERNAL : ErrorCode.BAD_ARGUMENT;
        new HttpCall(request, response).refuse(status, code.error(HttpStatus.getMessage(status)));
        done.succeeded();
        return true;
    }

    private void answerOrRefuse(HttpCall call) throws IOException, InterruptedException {
        try {
            answer(call);
        } catch (RuntimeException e) {
            LockstepException error = e instanceof LockstepException known ? known : LockstepException.ofBug(e);
            // Only a new bug is logged. One that is stored as a view's failure was logged when the view failed.
            if (error.code().errorClass() == ErrorClass.BUG && !error.equals(e)) {
                StringWriter trace = new StringWriter();
                e.printStackTrace(new PrintWriter(trace));
                notices.accept("A request for " + call.path() + " met a bug in Lockstep: " + trace);
            }
            int status = HttpErrors.statusOf(error);
            if (call.path().equals(DELTAS) && call.awaitsEvents() && isTemporary(status)) {
                call.askToReconnect(error);
            } else {
                call.refuse(status, error);
            }
        }
    }

    /** Whether a retry may succeed. Until the store has recovered, an unknown view or revision may be about to appear. */
    private boolean isTemporary(int status) {
        ServedEngine engine = served;
        return status == HttpStatus.SERVICE_UNAVAILABLE_503
                || (status == HttpStatus.NOT_FOUND_404
                        && (engine == null || !engine.health().hasStarted()));
    }

    private void answer(HttpCall call) throws IOException, InterruptedException {
        origins.admit(call);
        switch (call.method()) {
            case "GET", "HEAD" -> read(call);
            case "OPTIONS" -> {
                call.setHeader(HttpHeader.ACCESS_CONTROL_ALLOW_HEADERS, "Authorization, Last-Event-ID");
                call.setHeader(HttpHeader.ALLOW, METHODS);
                call.sendText(HttpStatus.OK_200, "");
            }
            default -> {
                call.setHeader(HttpHeader.ALLOW, METHODS);
                call.refuse(HttpStatus.METHOD_NOT_ALLOWED_405, ErrorCode.BAD_ARGUMENT.error("this server only reads"));
            }
        }
    }

    /** The probes and the page's files hold no data, so they need no token. */
    private void read(HttpCall call) throws IOException, InterruptedException {
        ServedEngine engine = served;
        switch (call.path()) {
            case "/healthz" -> probe(call, engine == null || engine.health().isLive(), "ok", "broken");
            case "/readyz" ->
                probe(
                        call,
                        engine != null
                                && !engine.isStopping()
                                && engine.health().isReady(),
                        "ready",
                        "not ready");
            default -> {
                if (!PageFiles.send(call)) {
                    Caller caller = call.admitBy(access);
                    if (engine == null) {
                        throw ErrorCode.SERVER_BUSY.error("the engine is starting");
                    }
                    readData(call, caller, engine);
                }
            }
        }
    }

    private static void probe(HttpCall call, boolean passes, String yes, String no) throws IOException {
        call.sendText(passes ? HttpStatus.OK_200 : HttpStatus.SERVICE_UNAVAILABLE_503, (passes ? yes : no) + "\n");
    }

    private void readData(HttpCall call, Caller caller, ServedEngine engine) throws IOException, InterruptedException {
        engine.requireOpen();
        switch (call.path()) {
            case "/metrics" -> MetricsEndpoint.send(call, engine.reportFor(caller.current()));
            case "/api/status" -> StatusEndpoint.sendAll(call, caller.current(), engine);
            case "/api/plan" -> StatusEndpoint.sendPlan(call, caller.current(), engine);
            case "/api/rows" -> rows.send(call, caller, engine);
            case DELTAS -> subscriptions.follow(call, caller, engine);
            default -> call.refuse(HttpStatus.NOT_FOUND_404, ErrorCode.BAD_ARGUMENT.error("nothing is at this path"));
        }
    }
}
