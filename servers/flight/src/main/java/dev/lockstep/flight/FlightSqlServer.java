package dev.lockstep.flight;

import dev.lockstep.access.Access;
import dev.lockstep.access.internal.AccessPolicy;
import dev.lockstep.access.internal.ListenAddress;
import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.internal.metrics.MonitoredEngine;
import dev.lockstep.core.query.QueryBudget;
import dev.lockstep.flight.internal.FlightLimits;
import dev.lockstep.flight.internal.GrpcServer;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A read-only Arrow Flight SQL server for one engine, with queries, discovery and subscriptions to deltas.
 *
 * <pre>{@code
 * try (FlightSqlServer server = FlightSqlServer.at("localhost:8815").permits(8).open();
 *         FlowEngine engine = FlowEngine.at(store).open()) {
 *     server.serve(engine);
 *     ...
 * }
 * }</pre>
 *
 * <p>Arrow needs the JVM flag {@code --add-opens=java.base/java.nio=ALL-UNNAMED}.
 */
public final class FlightSqlServer implements AutoCloseable {
    private final InetSocketAddress address;
    private final AccessPolicy policy;
    private final FlightLimits limits;
    private @Nullable GrpcServer grpc;
    private boolean isClosed;

    private FlightSqlServer(InetSocketAddress address, AccessPolicy policy, FlightLimits limits) {
        this.address = address;
        this.policy = policy;
        this.limits = limits;
    }

    /**
     * Begins to describe a server.
     *
     * @param address {@code HOST:PORT}, where port 0 takes a free port
     */
    public static Builder at(String address) {
        return new Builder(ListenAddress.parse(address));
    }

    /** Binds the address, and answers for an engine until that or this server is closed. Call it once. */
    public void serve(FlowEngine engine) {
        MonitoredEngine served = engine.unwrap(MonitoredEngine.class);
        synchronized (this) {
            if (grpc != null || isClosed) {
                throw new IllegalStateException("a Flight server serves one engine, once");
            }
            grpc = GrpcServer.start(
                    served.live(),
                    address,
                    policy,
                    limits,
                    bug -> System.getLogger("dev.lockstep.flight").log(System.Logger.Level.ERROR, bug));
        }
        served.onClose(this::close);
    }

    /** The server's location, with the port that {@link #serve} has bound. */
    public synchronized URI url() {
        if (grpc == null) {
            throw new IllegalStateException("the server has no port until it serves an engine");
        }
        return URI.create(grpc.url());
    }

    /** Ends each open stream with ENGINE_STOPPED, and frees the port. The engine goes on. */
    @Override
    public synchronized void close() {
        boolean wasClosed = isClosed;
        isClosed = true;
        if (grpc != null && !wasClosed) {
            grpc.close();
        }
    }

    /** The settings of a server that is not open yet. Each limit is the {@code --flight-} option of the same name. */
    public static final class Builder {
        private final ListenAddress address;
        private Access access = Access.loopbackOnly();
        private int permits = FlightLimits.DEFAULT.permits();
        private Duration queueTime = FlightLimits.DEFAULT.queueTime();
        private int tickets = FlightLimits.DEFAULT.tickets();
        private Duration lease = FlightLimits.DEFAULT.lease();
        private Duration lifetime = FlightLimits.DEFAULT.lifetime();
        private int subscribers = FlightLimits.DEFAULT.subscribers();
        private int discoveryBatch = FlightLimits.DEFAULT.discoveryBatchRows();
        private int discoveryMax = FlightLimits.DEFAULT.discoveryRows();
        private QueryBudget budget = QueryBudget.DEFAULT;

        private Builder(ListenAddress address) {
            this.address = address;
        }

        /** The tokens and TLS that guard the server. By default there are none, and only loopback may be bound. */
        public Builder access(Access guards) {
            access = guards;
            return this;
        }

        /** The queries and listings that run at once. The default is 4. */
        public Builder permits(int count) {
            permits = count;
            return this;
        }

        /** How long one more waits for a permit. The default is 10 seconds. */
        public Builder queueTime(Duration time) {
            queueTime = time;
            return this;
        }

        /** The queries that may have a ticket, redeemed or not. The default is 256. */
        public Builder tickets(int count) {
            tickets = count;
            return this;
        }

        /** How long a client may leave a ticket or a result unread. The default is a minute. */
        public Builder lease(Duration time) {
            lease = time;
            return this;
        }

        /** How long a query or a listing lasts at most. The default is 10 minutes. */
        public Builder lifetime(Duration time) {
            lifetime = time;
            return this;
        }

        /** The most subscriptions. The default is 100. */
        public Builder subscribers(int count) {
            subscribers = count;
            return this;
        }

        /** The rows in a batch of a listing. The default is 256. */
        public Builder discoveryBatch(int rows) {
            discoveryBatch = rows;
            return this;
        }

        /** The most rows of a listing. The default is 10,000. */
        public Builder discoveryMax(int rows) {
            discoveryMax = rows;
            return this;
        }

        /** What each query may take. */
        public Builder queryBudget(QueryBudget each) {
            budget = each;
            return this;
        }

        /** Checks the settings, the address and the files that guard it. Nothing is bound until {@link FlightSqlServer#serve}. */
        public FlightSqlServer open() {
            AccessPolicy policy =
                    AccessPolicy.read(access.tokens(), access.certificate(), access.key(), access.allowsInsecure());
            FlightLimits limits = new FlightLimits(
                    permits, queueTime, tickets, lease, lifetime, subscribers, discoveryBatch, discoveryMax, budget);
            InetSocketAddress permitted = policy.permit(address);
            GrpcServer.requireJvmFlag();
            return new FlightSqlServer(permitted, policy, limits);
        }
    }
}
