package dev.lockstep.flight.internal;

import dev.lockstep.access.internal.Disclosure;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.query.Shelf;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.output.ArrowDeltaRows;
import dev.lockstep.revisions.internal.DeltaReader;
import dev.lockstep.revisions.internal.Doorbell;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.apache.arrow.vector.types.pojo.Schema;

/** Streams a view's deltas from its revision files, as any reader does. A slow subscriber therefore holds nothing up. */
final class Subscriptions {
    /** Lets revisions gather, so that many subscribers do not all wake for each transaction. */
    private static final Duration REST = Duration.ofMillis(20);

    private final LiveEngine engine;
    private final int limit;
    private final Semaphore places;

    Subscriptions(LiveEngine engine, int limit) {
        this.engine = engine;
        this.limit = limit;
        this.places = new Semaphore(limit);
    }

    /** Ends only with an error. */
    void stream(SubscriptionTicket ticket, Outlet outlet) {
        PublishedView view = find(ticket, outlet);
        if (!places.tryAcquire()) {
            throw ErrorCode.SERVER_BUSY
                    .error("the server has all the subscribers that it may")
                    .with(Fact.LIMIT, limit + " subscribers");
        }
        outlet.onClose(places::release);
        ArrowDeltaRows rows = new ArrowDeltaRows(view.descriptor().schema());
        try (DeltaReader deltas = ticket.after()
                .map(view::deltasAfter)
                .orElseGet(() -> view.deltas(new StoreFolder(engine.folder()).scratch()))) {
            outlet.start(new Schema(rows.fields()));
            for (Doorbell news = engine.chime().doorbell(); ; await(news)) {
                outlet.check();
                // Read before the head, so that a failure is reported only if the head is final.
                Optional<LockstepException> failure = view.failure();
                while (deltas.nextRevision()) {
                    copyRevision(deltas, rows, outlet);
                }
                outlet.flush();
                if (failure.isPresent()) {
                    throw failure.get();
                }
            }
        }
    }

    private PublishedView find(SubscriptionTicket ticket, Outlet outlet) {
        Sight sight = Sight.of(engine.folder(), outlet.principal());
        Shelf.View seen = sight.shelf().items().stream()
                .filter(Shelf.View.class::isInstance)
                .map(Shelf.View.class::cast)
                .filter(view -> view.stored().name().equals(ticket.view()))
                .findAny()
                .orElseThrow(() -> ErrorCode.VIEW_UNKNOWN.error("no such view").with(Fact.VIEW, ticket.view()));
        outlet.require(sight.lineageOf(seen));
        PublishedView view = new RevisionStore(engine.folder()).view(ticket.view());
        // The rights were found for this identity, and a rebuild may just have replaced it.
        view.requireIdentity(seen.stored().identity());
        ticket.identity().ifPresent(view::requireIdentity);
        if (ticket.after().isPresent() && ticket.identity().isEmpty()) {
            view.requireNeverRebuilt();
        }
        return view;
    }

    private static void copyRevision(DeltaReader deltas, ArrowDeltaRows rows, Outlet outlet) {
        for (Change change = deltas.next(); change != null; change = deltas.next()) {
            for (long copy = 0; copy < change.copies(); copy++) {
                outlet.endRow(rows.setChange(
                        outlet.vectors(), outlet.row(), deltas.revision(), change.before(), change.after()));
            }
        }
        outlet.endRow(
                rows.setCommit(outlet.vectors(), outlet.row(), Disclosure.of(deltas.manifest(), outlet::principal)));
    }

    private static void await(Doorbell news) {
        try {
            Thread.sleep(REST.toMillis());
            news.await(List.of(), Outlet.CHECK_INTERVAL.toNanos());
        } catch (InterruptedException e) {
            throw ErrorCode.ENGINE_STOPPED.error("the subscription was interrupted");
        }
    }
}
