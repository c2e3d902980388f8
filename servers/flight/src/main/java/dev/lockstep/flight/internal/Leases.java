package dev.lockstep.flight.internal;

import dev.lockstep.access.internal.Principal;
import dev.lockstep.core.internal.Threads;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.arrow.flight.CancelStatus;

/**
 * The tickets that clients hold. One that is not redeemed in time expires here, which releases its snapshot. Once it is redeemed,
 * its stream enforces the time limits.
 */
final class Leases implements AutoCloseable {
    private final FlightLimits limits;
    private final Map<String, Lease> byTicket = new HashMap<>();
    private final Thread reaper = new Thread(this::reapUntilClosed, "lockstep-flight-leases");
    private boolean isClosed;

    Leases(FlightLimits limits) {
        this.limits = limits;
        reaper.start();
    }

    /** Gives the time until which the ticket can be redeemed. */
    synchronized Instant grant(Lease lease) {
        if (byTicket.size() >= limits.tickets()) {
            throw ErrorCode.SERVER_BUSY
                    .error("too many queries have a ticket")
                    .with(Fact.LIMIT, limits.tickets() + " tickets");
        }
        byTicket.put(lease.ticket, lease);
        return extend(lease);
    }

    synchronized Instant renew(String ticket, Principal holder) {
        return extend(waiting(ticket, holder));
    }

    private synchronized Instant extend(Lease lease) {
        long now = System.nanoTime();
        long left = Math.min(limits.lease().toNanos(), limits.lifetime().toNanos() - (now - lease.bornAtNanos));
        lease.expiresAtNanos = now + left;
        notifyAll();
        // Python's client cannot read a time that has nanoseconds.
        return Instant.now().plusNanos(left).truncatedTo(ChronoUnit.MILLIS);
    }

    /** The caller must {@link #end} it. */
    synchronized Lease redeem(String ticket, Principal holder) {
        Lease lease = waiting(ticket, holder);
        lease.isRedeemed = true;
        return lease;
    }

    CancelStatus cancel(String ticket, Principal holder) {
        Lease lease;
        synchronized (this) {
            lease = find(ticket, holder);
            if (lease.isRedeemed) {
                lease.isCancelled = true;
                return CancelStatus.CANCELLING;
            }
            byTicket.remove(ticket);
        }
        end(lease);
        return CancelStatus.CANCELLED;
    }

    private Lease waiting(String ticket, Principal holder) {
        Lease lease = find(ticket, holder);
        if (lease.isRedeemed) {
            throw unknown();
        }
        return lease;
    }

    private Lease find(String ticket, Principal holder) {
        Lease lease = byTicket.get(ticket);
        if (lease == null || !lease.holder.equals(holder.name()) || hasExpired(lease)) {
            throw unknown();
        }
        return lease;
    }

    private static LockstepException unknown() {
        return ErrorCode.TICKET_UNKNOWN.error("the ticket has expired, or was used, cancelled or never yours");
    }

    private static boolean hasExpired(Lease lease) {
        return !lease.isRedeemed && System.nanoTime() - lease.expiresAtNanos > 0;
    }

    /** Releasing a snapshot waits for the engine's turn, so it is done outside the lock. */
    void end(Lease lease) {
        synchronized (this) {
            byTicket.remove(lease.ticket);
        }
        lease.snapshot.close();
    }

    private synchronized List<Lease> all(Predicate<Lease> test) {
        return byTicket.values().stream().filter(test).toList();
    }

    private void reapUntilClosed() {
        while (awaitExpiry()) {
            all(Leases::hasExpired).forEach(this::end);
        }
    }

    /** Says false once this is closed. An unpark would not do, since the wait for the engine's turn could use it up. */
    private synchronized boolean awaitExpiry() {
        try {
            for (long left = nanosToNextExpiry(); !isClosed && left >= 0; left = nanosToNextExpiry()) {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            }
            return !isClosed;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private synchronized long nanosToNextExpiry() {
        long now = System.nanoTime();
        return byTicket.values().stream()
                .filter(lease -> !lease.isRedeemed)
                .mapToLong(lease -> lease.expiresAtNanos - now)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    @Override
    public void close() {
        synchronized (this) {
            isClosed = true;
            notifyAll();
        }
        Threads.join(reaper);
        all(lease -> true).forEach(this::end);
    }
}
