package dev.lockstep.flight.internal;

import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.query.QueryCatalog;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.output.ArrowDeltaRows;
import dev.lockstep.format.internal.row.ColumnChange;
import dev.lockstep.revisions.internal.DeltaReader;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.revisions.internal.follow.FollowLoop;
import dev.lockstep.revisions.internal.follow.IdentityFollower;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.apache.arrow.vector.types.pojo.Schema;

/** Streams a view's deltas from its revision files, as any reader does. A slow subscriber therefore holds nothing up. */
final class DeltaSubscriptions {
    /** Nothing signals a revoked right, so an idle subscription checks this often. */
    private static final Duration IDLE_CHECK = Duration.ofSeconds(1);

    private final LiveEngine engine;
    private final int limit;
    private final Semaphore places;

    DeltaSubscriptions(LiveEngine engine, int limit) {
        this.engine = engine;
        this.limit = limit;
        this.places = new Semaphore(limit);
    }

    /** Ends only with an error. */
    void stream(SubscriptionTicket ticket, BatchStream batches) {
        PublishedView view = find(ticket, batches);
        if (!places.tryAcquire()) {
            throw ErrorCode.SERVER_BUSY
                    .error("the server has all the subscribers that it may")
                    .with(Fact.LIMIT, limit + " subscribers");
        }
        batches.onClose(places::release);
        batches.onCancel(engine.publishSignal()::signal);
        Path scratch = new StoreFolder(engine.folder()).scratch();
        try (DeltaReader deltas = ticket.after().map(view::deltasAfter).orElseGet(() -> view.deltas(scratch))) {
            Optional<ColumnChange> firstChange = ticket.after()
                    .filter(after -> after < view.lastRevision())
                    .flatMap(after -> view.descriptor().columnChangeAt(after + 1));
            ArrowDeltaRows rows = firstChange
                    .map(change -> new ArrowDeltaRows(change.from(), change.to()))
                    .orElseGet(() -> new ArrowDeltaRows(deltas.schema()));
            batches.start(new Schema(rows.fields()));
            IdentityFollower follower =
                    new IdentityFollower(deltas.typed(scratch), new SubscriptionOutput(deltas, rows, batches));
            FollowLoop.on(engine.publishSignal().publishWatch())
                    .lookingEvery(IDLE_CHECK)
                    .run(follower);
            follower.throwIfEnded();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw ErrorCode.ENGINE_STOPPED.error("the subscription was interrupted");
        }
    }

    private PublishedView find(SubscriptionTicket ticket, BatchStream batches) {
        VisibleCatalog visible = VisibleCatalog.of(engine.folder(), batches.principal());
        QueryCatalog.View seen = visible.shelf().items().stream()
                .filter(QueryCatalog.View.class::isInstance)
                .map(QueryCatalog.View.class::cast)
                .filter(view -> view.stored().name().equals(ticket.view()))
                .findAny()
                .orElseThrow(() -> ErrorCode.VIEW_UNKNOWN.error("no such view").with(Fact.VIEW, ticket.view()));
        batches.require(visible.lineageOf(seen));
        PublishedView view = new RevisionStore(engine.folder()).view(ticket.view());
        // The rights were found for this identity, and a rebuild may just have replaced it.
        view.requireIdentity(seen.stored().identity());
        ticket.identity().ifPresent(view::requireIdentity);
        if (ticket.after().isPresent() && ticket.identity().isEmpty()) {
            view.requireNeverRebuilt();
        }
        return view;
    }
}
