package dev.lockstep.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.format.error.ErrorCode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** HTTP/1.0 on a plain socket, which can send any header and can leave an answer unread. */
record Client(URI url, Map<String, String> headers) {
    Client(URI url) {
        this(url, Map.of("Host", url.getAuthority()));
    }

    record Answer(int status, Map<String, String> headers, String body) {
        JsonNode json() {
            return Client.json(body);
        }

        Answer isRefused(int wantedStatus, ErrorCode code) {
            assertThat(status).as(body).isEqualTo(wantedStatus);
            assertThat(json().at("/error/code").asText()).isEqualTo(code.name());
            return this;
        }
    }

    record Event(String name, String id, String data) {}

    /** An answer whose body is yet to be read. */
    record Stream(Socket socket, BufferedReader in, int status, Map<String, String> headers) implements AutoCloseable {
        /** Null at the end. */
        Event next() throws IOException {
            Map<String, String> fields = Map.of();
            while (!fields.containsKey("event")) {
                fields = fieldsFrom(in);
                if (fields.isEmpty()) {
                    return null;
                }
            }
            return new Event(fields.get("event"), fields.get("id"), fields.get("data"));
        }

        /** The changes before the next commit. */
        List<String> delta() throws IOException {
            List<String> changes = new ArrayList<>();
            for (Event event = next(); !event.name().equals("commit"); event = next()) {
                assertThat(event.name()).as(event.data()).isEqualTo("change");
                changes.add(event.data());
            }
            return changes;
        }

        void endsWith(ErrorCode code) throws IOException {
            Event last = next();
            assertThat(last.name()).as(last.data()).isEqualTo("failure");
            assertThat(json(last.data()).at("/error/code").asText()).isEqualTo(code.name());
            assertThat(next()).isNull();
        }

        @Override
        public void close() throws IOException {
            socket.close();
        }
    }

    static JsonNode json(String text) {
        try {
            return new ObjectMapper().readTree(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Client with(String header, String value) {
        Map<String, String> all = new LinkedHashMap<>(headers);
        all.put(header, value);
        return new Client(url, all);
    }

    Client as(String token) {
        return with("Authorization", "Bearer " + token);
    }

    Answer get(String target) {
        return call("GET", target);
    }

    Answer call(String method, String target) {
        try (Stream stream = open(method, target)) {
            return new Answer(stream.status, stream.headers, stream.in.lines().collect(Collectors.joining("\n")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns once the stream has begun. */
    Stream subscribe(String query) throws IOException {
        Stream stream = open("GET", "/api/deltas?" + query);
        assertThat(stream.headers).containsEntry("Content-Type", "text/event-stream");
        assertThat(stream.next().name()).isEqualTo("start");
        return stream;
    }

    Stream open(String method, String target) throws IOException {
        Socket socket = new Socket();
        socket.setSoTimeout(60_000);
        socket.setReceiveBufferSize(64 << 10);
        socket.connect(new InetSocketAddress(url.getHost(), url.getPort()));
        StringBuilder request = new StringBuilder(method + " " + target + " HTTP/1.0\r\n");
        headers.forEach((name, value) -> request.append(name + ": " + value + "\r\n"));
        socket.getOutputStream().write((request + "\r\n").getBytes(UTF_8));
        BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
        int status = Integer.parseInt(in.readLine().split(" ", -1)[1]);
        return new Stream(socket, in, status, fieldsFrom(in));
    }

    /** The lines up to an empty one. An event's have the same form as headers. */
    private static Map<String, String> fieldsFrom(BufferedReader in) throws IOException {
        Map<String, String> fields = new HashMap<>();
        for (String line = in.readLine(); line != null && !line.isEmpty(); line = in.readLine()) {
            String[] parts = line.split(": ?", 2);
            fields.put(parts[0], parts[parts.length - 1]);
        }
        return fields;
    }

    /** The view's part of the status. */
    JsonNode status(String view) {
        return get("/api/status")
                .json()
                .get("views")
                .valueStream()
                .filter(entry -> entry.get("view").asText().equals(view))
                .findAny()
                .orElseThrow();
    }

    /** Each series of a scrape, by its name and labels. */
    Map<String, Double> metrics() {
        return metricsIn(get("/metrics").body());
    }

    static Map<String, Double> metricsIn(String scrape) {
        return scrape.lines()
                .filter(line -> !line.startsWith("#"))
                .collect(Collectors.toMap(
                        line -> line.substring(0, line.lastIndexOf(' ')),
                        line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1))));
    }
}
