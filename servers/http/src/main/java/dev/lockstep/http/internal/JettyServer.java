package dev.lockstep.http.internal;

import dev.lockstep.access.internal.TlsIdentity;
import dev.lockstep.core.FlowEngine;
import dev.lockstep.format.error.ErrorCode;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.eclipse.jetty.server.ConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Sets Jetty up with its threads, limits and TLS, and gives it the {@link Router}. */
public final class JettyServer implements AutoCloseable {
    /** A subscriber keeps its thread, and these are left for all other requests. */
    private static final int SPARE_THREADS = 32;

    private static final int MAX_CONNECTIONS = 1024;

    /** The kernel would let each stalled reader's backlog grow to megabytes. */
    private static final int SEND_BUFFER_BYTES = 256 << 10;

    private final HttpSettings settings;
    private final Server jetty;
    private final ServerConnector connector;
    private final Router router;

    public static JettyServer listen(HttpSettings settings, Consumer<String> notices) {
        JettyServer server = new JettyServer(settings, notices);
        try {
            server.connector.open();
        } catch (IOException e) {
            throw ErrorCode.ADDRESS_UNAVAILABLE.error("cannot listen on " + settings.endpoint() + ": "
                    + Objects.requireNonNullElse(e.getCause(), e).getMessage());
        }
        LifeCycle.start(server.jetty);
        return server;
    }

    private JettyServer(HttpSettings settings, Consumer<String> notices) {
        InetSocketAddress address = settings.access().permit(settings.endpoint());
        QueuedThreadPool threads = new QueuedThreadPool(settings.maxSubscribers() + SPARE_THREADS, 4);
        threads.setName("lockstep-http");
        threads.setDaemon(true);
        this.settings = settings;
        this.router = new Router(settings, notices);
        this.jetty = new Server(threads);
        this.connector =
                new ServerConnector(jetty, 1, 1, protocols(settings.access().tls()));
        connector.setHost(address.getAddress().getHostAddress());
        connector.setPort(address.getPort());
        connector.setIdleTimeout(settings.idleTimeout().toMillis());
        connector.setAcceptedSendBufferSize(SEND_BUFFER_BYTES);
        jetty.addConnector(connector);
        jetty.addBean(new NetworkConnectionLimit(MAX_CONNECTIONS, jetty));
        jetty.setHandler(router);
        jetty.setErrorHandler(Router::refuseMalformed);
    }

    private static ConnectionFactory[] protocols(Optional<TlsIdentity> tls) {
        HttpConfiguration configuration = new HttpConfiguration();
        configuration.setSendServerVersion(false);
        HttpConnectionFactory http = new HttpConnectionFactory(configuration);
        if (tls.isEmpty()) {
            return new ConnectionFactory[] {http};
        }
        // Jetty's SNI check is off: OriginCheck checks host names, and a probe may call by an address that the
        // certificate lacks.
        configuration.addCustomizer(new SecureRequestCustomizer(false));
        SslContextFactory.Server context = new SslContextFactory.Server();
        context.setSslContext(tls.get().context());
        return new ConnectionFactory[] {new SslConnectionFactory(context, http.getProtocol()), http};
    }

    public URI url() {
        String scheme = settings.access().tls().isPresent() ? "https" : "http";
        return URI.create(scheme + "://" + settings.endpoint().host() + ":" + connector.getLocalPort() + "/");
    }

    public void serve(FlowEngine engine) {
        router.serve(ServedEngine.start(engine, settings.samplePeriod()));
    }

    @Override
    public void close() {
        router.stopServing();
        LifeCycle.stop(jetty);
    }
}
