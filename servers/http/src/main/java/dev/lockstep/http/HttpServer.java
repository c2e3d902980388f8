package dev.lockstep.http;

import dev.lockstep.access.Access;
import dev.lockstep.access.internal.AccessPolicy;
import dev.lockstep.access.internal.ListenAddress;
import dev.lockstep.core.FlowEngine;
import dev.lockstep.http.internal.HttpSettings;
import dev.lockstep.http.internal.JettyServer;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/**
 * A read-only HTTP server for one engine, with a live page, health checks, metrics, rows and deltas.
 *
 * <pre>{@code
 * try (HttpServer server = HttpServer.at("localhost:8080").open();
 *         FlowEngine engine = FlowEngine.at(store).open()) {
 *     server.serve(engine);
 *     ...
 * }
 * }</pre>
 *
 * <p>It listens from {@link Builder#open} on, so {@code /healthz} answers while a store is still recovering, and a refused
 * address touches no store.
 */
public final class HttpServer implements AutoCloseable {
    private final JettyServer jetty;

    private HttpServer(JettyServer jetty) {
        this.jetty = jetty;
    }

    /**
     * Begins to describe a server.
     *
     * @param address {@code HOST:PORT}, where port 0 takes a free port
     */
    public static Builder at(String address) {
        return new Builder(ListenAddress.parse(address));
    }

    /** The address of the live page, with the port that was bound. */
    public URI url() {
        return jetty.url();
    }

    /**
     * Answers for an engine, in place of any earlier one, until that or this server is closed. The views' rows and times
     * are counted from now on.
     */
    public void serve(FlowEngine engine) {
        jetty.serve(engine);
    }

    /** Ends all requests and frees the port. The engine goes on. */
    @Override
    public void close() {
        jetty.close();
    }

    /** The settings of a server that is not open yet. */
    public static final class Builder {
        private final ListenAddress address;
        private final List<String> hosts = new ArrayList<>();
        private final List<String> origins = new ArrayList<>();
        private Access access = Access.loopbackOnly();

        private Builder(ListenAddress address) {
            this.address = address;
        }

        /** The tokens and TLS that guard the server. By default there are none, and only loopback may be bound. */
        public Builder access(Access guards) {
            access = guards;
            return this;
        }

        /** Adds a name by which the server may be called, beside its own host, {@code localhost} and IP addresses. */
        public Builder allowHost(String name) {
            hosts.add(name);
            return this;
        }

        /** Adds a site whose pages may read the server, such as {@code https://app.example}. */
        public Builder allowOrigin(String origin) {
            origins.add(origin);
            return this;
        }

        /** Checks the settings and binds the address. */
        public HttpServer open() {
            AccessPolicy policy =
                    AccessPolicy.read(access.tokens(), access.certificate(), access.key(), access.allowsInsecure());
            return new HttpServer(JettyServer.listen(
                    HttpSettings.of(address, policy, List.copyOf(hosts), List.copyOf(origins)),
                    bug -> System.getLogger("dev.lockstep.http").log(System.Logger.Level.ERROR, bug)));
        }
    }
}
