package dev.lockstep.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lockstep.access.internal.AccessPolicy;
import dev.lockstep.access.internal.Caller;
import dev.lockstep.access.internal.Principal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.output.JsonLines;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;

/** One request and its answer. Writes block, so a slow reader holds its own thread and nothing else. */
final class HttpCall {
    /** The page can load nothing but its own files, and no string can become markup or code in it. */
    private static final String CONTENT_POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; "
            + "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
            + "require-trusted-types-for 'script'";

    private static final String EVENTS = "text/event-stream";
    private static final Map<String, String> ALWAYS = Map.of(
            "Content-Security-Policy", CONTENT_POLICY,
            "Cross-Origin-Resource-Policy", "same-origin",
            "X-Content-Type-Options", "nosniff",
            "Referrer-Policy", "no-referrer",
            "Cache-Control", "no-store");

    /** Writes the fields of an object. */
    @FunctionalInterface
    interface Fields {
        void write(JsonGenerator json) throws IOException;
    }

    private final Request request;
    private final Response response;
    private Principal principal = Principal.NOBODY;

    HttpCall(Request request, Response response) {
        this.request = request;
        this.response = response;
        ALWAYS.forEach(response.getHeaders()::put);
    }

    String method() {
        return request.getMethod();
    }

    String path() {
        return Request.getPathInContext(request);
    }

    String host() {
        return Request.getServerName(request);
    }

    Optional<String> header(String name) {
        return Optional.ofNullable(request.getHeaders().get(name));
    }

    /** The URL's parameters. Any but the known ones is refused. */
    UrlParameters parameters(String... known) {
        return UrlParameters.of(request.getHttpURI().getQuery(), known);
    }

    /** Checks the token. From here on, an error shows the details that the caller's latest rights allow. */
    Caller admitBy(AccessPolicy access) {
        Caller caller = access.admit(header("Authorization").orElse(null));
        return () -> {
            principal = caller.current();
            return principal;
        };
    }

    void setHeader(HttpHeader name, String value) {
        response.getHeaders().put(name, value);
    }

    void sendText(int status, String text) throws IOException {
        send(status, "text/plain; charset=utf-8", text.getBytes(UTF_8));
    }

    void sendJson(byte[] object) throws IOException {
        send(HttpStatus.OK_200, "application/json", object);
    }

    void send(int status, String type, byte[] body) throws IOException {
        response.setStatus(status);
        setHeader(HttpHeader.CONTENT_TYPE, type);
        Content.Sink.write(response, true, ByteBuffer.wrap(body));
    }

    /** Sends some of a stream of server-sent events. */
    void sendEvents(byte[] events) throws IOException {
        if (!response.isCommitted()) {
            setHeader(HttpHeader.CONTENT_TYPE, EVENTS);
            response.getHeaders().put("X-Accel-Buffering", "no");
        }
        Content.Sink.write(response, false, ByteBuffer.wrap(events));
    }

    /** Sends an error. Once an event stream has begun, its status is sent already, so the error goes as a last event. */
    void refuse(int status, LockstepException error) throws IOException {
        if (response.isCommitted()) {
            sendEvents(failureEvent("", error));
            return;
        }
        if (error.code() == ErrorCode.TOKEN_REFUSED) {
            setHeader(HttpHeader.WWW_AUTHENTICATE, "Bearer");
        } else if (status == HttpStatus.SERVICE_UNAVAILABLE_503) {
            setHeader(HttpHeader.RETRY_AFTER, "1");
        }
        send(status, "application/json", object(json -> HttpErrors.write(error, principal, json)));
    }

    /** Whether the caller asks for events as a browser's EventSource does, and has had none yet. */
    boolean awaitsEvents() {
        return !response.isCommitted()
                && header("Accept").filter(types -> types.contains(EVENTS)).isPresent();
    }

    /** An EventSource gives up for good on any status but 200, and connects again after a stream that ends. */
    void askToReconnect(LockstepException error) throws IOException {
        sendEvents(failureEvent("retry: 1000\n", error));
    }

    private byte[] failureEvent(String fields, LockstepException error) throws IOException {
        String data = new String(object(json -> HttpErrors.write(error, principal, json)), UTF_8);
        return ("event: failure\n" + fields + "data: " + data + "\n").getBytes(UTF_8);
    }

    /** One object on one line. */
    static byte[] object(Fields fields) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator json = JsonLines.generator(bytes)) {
            json.writeStartObject();
            fields.write(json);
            json.writeEndObject();
            json.writeRaw('\n');
        }
        return bytes.toByteArray();
    }
}
