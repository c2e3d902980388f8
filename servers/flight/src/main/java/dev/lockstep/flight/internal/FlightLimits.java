package dev.lockstep.flight.internal;

import dev.lockstep.core.query.QueryBudget;
import dev.lockstep.format.error.ErrorCode;
import java.time.Duration;

/**
 * How much a server does at once, and for how long.
 *
 * @param permits the queries and discoveries that run at once
 * @param queueTime how long one more waits for a permit
 * @param tickets the queries that have a ticket, redeemed or not
 * @param lease how long a client may neither redeem its ticket nor take a batch
 * @param lifetime how long a query or a discovery lasts, whatever its client does
 */
public record FlightLimits(
        int permits,
        Duration queueTime,
        int tickets,
        Duration lease,
        Duration lifetime,
        int subscribers,
        int discoveryBatchRows,
        int discoveryRows,
        QueryBudget budget) {
    public static final FlightLimits DEFAULT = new FlightLimits(
            4,
            Duration.ofSeconds(10),
            256,
            Duration.ofMinutes(1),
            Duration.ofMinutes(10),
            100,
            256,
            10_000,
            QueryBudget.DEFAULT);

    public FlightLimits {
        requirePositive("--flight-permits", permits);
        requirePositive("--flight-queue-time", queueTime.toMillis());
        requirePositive("--flight-lease", lease.toMillis());
        requirePositive("--flight-subscribers", subscribers);
        requirePositive("--flight-discovery-batch", discoveryBatchRows);
        require(permits <= tickets, "--flight-permits cannot be above --flight-tickets");
        require(discoveryBatchRows <= discoveryRows, "--flight-discovery-batch cannot be above --flight-discovery-max");
        require(lease.compareTo(lifetime) <= 0, "--flight-lease cannot be above --flight-lifetime");
        require(queueTime.compareTo(lifetime) <= 0, "--flight-queue-time cannot be above --flight-lifetime");
        require(budget.time().compareTo(lifetime) <= 0, "--query-time cannot be above --flight-lifetime");
    }

    private static void requirePositive(String option, long value) {
        require(value > 0, option + " must be above zero");
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw ErrorCode.BAD_ARGUMENT.error(otherwise);
        }
    }
}
