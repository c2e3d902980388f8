package dev.lockstep.http.internal;

import dev.lockstep.access.internal.Access;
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
final class Routes extends Handler.Abstract {
    private static final String METHODS = "GET, HEAD, OPTIONS";
    private static final String DELTAS = "/api/deltas";

    private final Access access;
    private final Origins origins;
    private final Consumer<String> notices;
    private final RowPages rows = new RowPages();
    private final Subscriptions subscriptions;
    private volatile @Nullable ServedStore served;

    Routes(WebSettings settings, Consumer<String> notices) {
        this.access = settings.access();
        this.origins = new Origins(settings);
        this.subscriptions = new Subscriptions(settings.maxSubscribers());
        this.notices = notices;
    }

    void serve(ServedStore store) {
        served = store;
    }

    @Override
    public boolean handle(Request request, Response response, Callback done) {
        Exchange exchange = new Exchange(request, response);
        try {
            answerOrRefuse(exchange);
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
        new Exchange(request, response).refuse(status, code.error(HttpStatus.getMessage(status)));
        done.succeeded();
        return true;
    }

    private void answerOrRefuse(Exchange exchange) throws IOException, InterruptedException {
        try {
            answer(exchange);
        } catch (RuntimeException e) {
            LockstepException error = e instanceof LockstepException known ? known : LockstepException.ofBug(e);
            // A view's stored failure can be of this class too, but has been reported.
            if (error.code().errorClass() == ErrorClass.BUG && !error.equals(e)) {
                StringWriter trace = new StringWriter();
                e.printStackTrace(new PrintWriter(trace));
                notices.accept("A request for " + exchange.path() + " met a bug in Lockstep: " + trace);
            }
            int status = Errors.statusOf(error);
            if (exchange.path().equals(DELTAS) && exchange.awaitsEvents() && mayPass(status)) {
                exchange.askToReconnect(error);
            } else {
                exchange.refuse(status, error);
            }
        }
    }

    /** Until the store has recovered, a view or a revision that is unknown may be about to appear. */
    private boolean mayPass(int status) {
        ServedStore store = served;
        return status == HttpStatus.SERVICE_UNAVAILABLE_503
                || (status == HttpStatus.NOT_FOUND_404 && (store == null || !store.hasStarted()));
    }

    private void answer(Exchange exchange) throws IOException, InterruptedException {
        origins.admit(exchange);
        switch (exchange.method()) {
            case "GET", "HEAD" -> read(exchange);
            case "OPTIONS" -> {
                exchange.setHeader(HttpHeader.ACCESS_CONTROL_ALLOW_HEADERS, "Authorization, Last-Event-ID");
                exchange.setHeader(HttpHeader.ALLOW, METHODS);
                exchange.sendText(HttpStatus.OK_200, "");
            }
            default -> {
                exchange.setHeader(HttpHeader.ALLOW, METHODS);
                exchange.refuse(
                        HttpStatus.METHOD_NOT_ALLOWED_405, ErrorCode.BAD_ARGUMENT.error("this server only reads"));
            }
        }
    }

    /** What comes before the token holds no data. */
    private void read(Exchange exchange) throws IOException, InterruptedException {
        ServedStore store = served;
        switch (exchange.path()) {
            case "/healthz" -> probe(exchange, store == null || store.isSound(), "ok", "broken");
            case "/readyz" -> probe(exchange, store != null && store.isReady(), "ready", "not ready");
            default -> {
                if (!Page.send(exchange)) {
                    Caller caller = exchange.admitBy(access);
                    if (store == null) {
                        throw ErrorCode.SERVER_BUSY.error("the engine is starting");
                    }
                    readData(exchange, caller, store);
                }
            }
        }
    }

    private static void probe(Exchange exchange, boolean passes, String yes, String no) throws IOException {
        exchange.sendText(passes ? HttpStatus.OK_200 : HttpStatus.SERVICE_UNAVAILABLE_503, (passes ? yes : no) + "\n");
    }

    private void readData(Exchange exchange, Caller caller, ServedStore store)
            throws IOException, InterruptedException {
        store.requireOpen();
        switch (exchange.path()) {
            case "/metrics" -> Metrics.send(exchange, store.sample().seenBy(caller.current()));
            case "/api/status" -> Status.sendAll(exchange, store.sample().seenBy(caller.current()));
            case "/api/plan" -> Status.sendPlan(exchange, store.sample().seenBy(caller.current()));
            case "/api/rows" -> rows.send(exchange, caller, store);
            case DELTAS -> subscriptions.follow(exchange, caller, store);
            default ->
                exchange.refuse(HttpStatus.NOT_FOUND_404, ErrorCode.BAD_ARGUMENT.error("nothing is at this path"));
        }
    }
}
