package dev.lockstep.cli;

import dev.lockstep.access.internal.AccessPolicy;
import dev.lockstep.access.internal.ListenAddress;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.flight.internal.FlightLimits;
import dev.lockstep.flight.internal.GrpcServer;
import dev.lockstep.format.error.ErrorCode;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of {@code run} for its Flight SQL server. */
final class FlightOptions {
    /** A server that is checked, and not yet bound. */
    record Wanted(InetSocketAddress address, AccessPolicy access, FlightLimits limits) {
        GrpcServer start(LiveEngine engine, Console console) {
            GrpcServer server = GrpcServer.start(engine, address, access, limits, console::notice);
            console.notice("Serving Flight SQL at " + server.url());
            return server;
        }
    }

    @Option(
            names = "--flight",
            paramLabel = "HOST:PORT",
            description = "Serve queries and deltas over Arrow Flight SQL.")
    @Nullable
    String endpoint;

    @Option(
            names = "--flight-permits",
            paramLabel = "N",
            description = "The queries and listings that run at once (default: 4).")
    int permits = FlightLimits.DEFAULT.permits();

    @Option(
            names = "--flight-queue-time",
            paramLabel = "TIME",
            converter = TimeSpan.class,
            description = "How long one more waits for a permit (default: 10s).")
    Duration queueTime = FlightLimits.DEFAULT.queueTime();

    @Option(
            names = "--flight-tickets",
            paramLabel = "N",
            description = "The queries that have a ticket (default: 256).")
    int tickets = FlightLimits.DEFAULT.tickets();

    @Option(
            names = "--flight-lease",
            paramLabel = "TIME",
            converter = TimeSpan.class,
            description = "How long a client may leave a ticket or a result unread (default: 1min).")
    Duration lease = FlightLimits.DEFAULT.lease();

    @Option(
            names = "--flight-lifetime",
            paramLabel = "TIME",
            converter = TimeSpan.class,
            description = "How long a query or a listing lasts at most (default: 10min).")
    Duration lifetime = FlightLimits.DEFAULT.lifetime();

    @Option(names = "--flight-subscribers", paramLabel = "N", description = "The most subscriptions (default: 100).")
    int subscribers = FlightLimits.DEFAULT.subscribers();

    @Option(
            names = "--flight-discovery-batch",
            paramLabel = "N",
            description = "The rows in a batch of a listing (default: 256).")
    int discoveryBatchRows = FlightLimits.DEFAULT.discoveryBatchRows();

    @Option(
            names = "--flight-discovery-max",
            paramLabel = "N",
            description = "The most rows of a listing (default: 10000).")
    int discoveryRows = FlightLimits.DEFAULT.discoveryRows();

    @Mixin
    BudgetOptions budget = new BudgetOptions();

    Optional<Wanted> read(AccessPolicy access) {
        FlightLimits limits = new FlightLimits(
                permits,
                queueTime,
                tickets,
                lease,
                lifetime,
                subscribers,
                discoveryBatchRows,
                discoveryRows,
                budget.read());
        if (endpoint == null && !limits.equals(FlightLimits.DEFAULT)) {
            throw ErrorCode.BAD_ARGUMENT.error("the options --flight-* and --query-* need --flight");
        }
        return Optional.ofNullable(endpoint)
                .map(text -> new Wanted(access.permit(ListenAddress.parse(text)), access, limits));
    }
}
