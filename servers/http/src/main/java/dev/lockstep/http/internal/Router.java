package dev.lockstep.http.internal;

import dev.lockstep.access.internal.AccessPolicy;
import dev.lockstep.access.internal.Caller;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.function.Consumer;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/** The way of a request: its host and origin, its method, its token, and then its answer. */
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

    void serve(ServedEngine store) {
        served = store;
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

    /** For what Jetty itself refuses, which would get a page of its own. */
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
            // A view's stored failure can be of this class too, but has been reported.
            if (error.code().errorClass() == ErrorClass.BUG && !error.equals(e)) {
                StringWriter trace = new StringWriter();
                e.printStackTrace(new PrintWriter(trace));
                notices.accept("A request for " + call.path() + " met a bug in Lockstep: " + trace);
            }
            int status = HttpErrors.statusOf(error);
            if (call.path().equals(DELTAS) && call.awaitsEvents() && mayPass(status)) {
                call.askToReconnect(error);
            } else {
                call.refuse(status, error);
            }
        }
    }

    /** Until the store has recovered, a view or a revision that is unknown may be about to appear. */
    private boolean mayPass(int status) {
        ServedEngine store = served;
        return status == HttpStatus.SERVICE_UNAVAILABLE_503
                || (status == HttpStatus.NOT_FOUND_404 && (store == null || !store.hasStarted()));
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

    /** What comes before the token holds no data. */
    private void read(HttpCall call) throws IOException, InterruptedException {
        ServedEngine store = served;
        switch (call.path()) {
            case "/healthz" -> probe(call, store == null || store.isSound(), "ok", "broken");
            case "/readyz" -> probe(call, store != null && store.isReady(), "ready", "not ready");
            default -> {
                if (!PageFiles.send(call)) {
                    Caller caller = call.admitBy(access);
                    if (store == null) {
                        throw ErrorCode.SERVER_BUSY.error("the engine is starting");
                    }
                    readData(call, caller, store);
                }
            }
        }
    }

    private static void probe(HttpCall call, boolean passes, String yes, String no) throws IOException {
        call.sendText(passes ? HttpStatus.OK_200 : HttpStatus.SERVICE_UNAVAILABLE_503, (passes ? yes : no) + "\n");
    }

    private void readData(HttpCall call, Caller caller, ServedEngine store) throws IOException, InterruptedException {
        store.requireOpen();
        switch (call.path()) {
            case "/metrics" -> MetricsEndpoint.send(call, store.sample().seenBy(caller.current()));
            case "/api/status" -> StatusEndpoint.sendAll(call, store.sample().seenBy(caller.current()));
            case "/api/plan" -> StatusEndpoint.sendPlan(call, store.sample().seenBy(caller.current()));
            case "/api/rows" -> rows.send(call, caller, store);
            case DELTAS -> subscriptions.follow(call, caller, store);
            default -> call.refuse(HttpStatus.NOT_FOUND_404, ErrorCode.BAD_ARGUMENT.error("nothing is at this path"));
        }
    }
}
