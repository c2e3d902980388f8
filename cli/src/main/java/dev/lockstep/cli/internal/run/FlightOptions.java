package dev.lockstep.cli.internal.run;

import dev.lockstep.access.Access;
import dev.lockstep.cli.internal.common.BudgetOptions;
import dev.lockstep.cli.internal.common.TimeSpan;
import dev.lockstep.core.query.QueryBudget;
import dev.lockstep.flight.FlightSqlServer;
import dev.lockstep.format.error.ErrorCode;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of {@code run} for its Flight SQL server. */
final class FlightOptions {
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
    @Nullable
    Integer permits;

    @Option(
            names = "--flight-queue-time",
            paramLabel = "TIME",
            converter = TimeSpan.class,
            description = "How long one more waits for a permit (default: 10s).")
    @Nullable
    Duration queueTime;

    @Option(
            names = "--flight-tickets",
            paramLabel = "N",
            description = "The queries that have a ticket (default: 256).")
    @Nullable
    Integer tickets;

    @Option(
            names = "--flight-lease",
            paramLabel = "TIME",
            converter = TimeSpan.class,
            description = "How long a client may leave a ticket or a result unread (default: 1min).")
    @Nullable
    Duration lease;

    @Option(
            names = "--flight-lifetime",
            paramLabel = "TIME",
            converter = TimeSpan.class,
            description = "How long a query or a listing lasts at most (default: 10min).")
    @Nullable
    Duration lifetime;

    @Option(names = "--flight-subscribers", paramLabel = "N", description = "The most subscriptions (default: 100).")
    @Nullable
    Integer subscribers;

    @Option(
            names = "--flight-discovery-batch",
            paramLabel = "N",
            description = "The rows in a batch of a listing (default: 256).")
    @Nullable
    Integer discoveryBatchRows;

    @Option(
            names = "--flight-discovery-max",
            paramLabel = "N",
            description = "The most rows of a listing (default: 10000).")
    @Nullable
    Integer discoveryRows;

    @Mixin
    BudgetOptions budget = new BudgetOptions();

    /** Gives a server that is checked but not yet bound, or null if none is asked for. */
    @Nullable
    FlightSqlServer open(Access access) {
        if (endpoint == null) {
            boolean hasLimits = Stream.of(
                            permits,
                            queueTime,
                            tickets,
                            lease,
                            lifetime,
                            subscribers,
                            discoveryBatchRows,
                            discoveryRows)
                    .anyMatch(Objects::nonNull);
            if (hasLimits || !budget.read().equals(QueryBudget.DEFAULT)) {
                throw ErrorCode.BAD_ARGUMENT.error("the options --flight-* and --query-* need --flight");
            }
            return null;
        }

        FlightSqlServer.Builder builder =
                FlightSqlServer.at(endpoint).access(access).queryBudget(budget.read());
        Optional.ofNullable(permits).ifPresent(builder::permits);
        Optional.ofNullable(queueTime).ifPresent(builder::queueTime);
        Optional.ofNullable(tickets).ifPresent(builder::tickets);
        Optional.ofNullable(lease).ifPresent(builder::lease);
        Optional.ofNullable(lifetime).ifPresent(builder::lifetime);
        Optional.ofNullable(subscribers).ifPresent(builder::subscribers);
        Optional.ofNullable(discoveryBatchRows).ifPresent(builder::discoveryBatch);
        Optional.ofNullable(discoveryRows).ifPresent(builder::discoveryMax);
        return builder.open();
    }
}
