package dev.lockstep.flight.internal;

import dev.lockstep.access.internal.Lineage;
import dev.lockstep.core.internal.query.PinnedQuery;
import dev.lockstep.core.internal.query.StoreSnapshot;
import java.util.UUID;

/** A query that a client has a ticket for, with the snapshot that is held for it. {@link Leases} owns its state. */
final class Lease {
    final String ticket = UUID.randomUUID().toString();
    final long bornAtNanos = System.nanoTime();
    final String holder;
    final PinnedQuery query;
    final Lineage lineage;
    final StoreSnapshot snapshot;
    long expiresAtNanos;
    boolean isRedeemed;
    volatile boolean isCancelled;

    Lease(String holder, PinnedQuery query, Lineage lineage, StoreSnapshot snapshot) {
        this.holder = holder;
        this.query = query;
        this.lineage = lineage;
        this.snapshot = snapshot;
    }
}
