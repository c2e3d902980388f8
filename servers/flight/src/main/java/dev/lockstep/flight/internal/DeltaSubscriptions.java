package dev.lockstep.flight.internal;

import dev.lockstep.access.internal.Redaction;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.query.QueryCatalog;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.output.ArrowDeltaRows;
import dev.lockstep.format.internal.output.DeltaOutput;
import dev.lockstep.revisions.internal.DeltaReader;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.revisions.internal.follow.FollowLoop;
import dev.lockstep.revisions.internal.follow.IdentityFollower;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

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
        ArrowDeltaRows rows = new ArrowDeltaRows(view.descriptor().schema());
        try (DeltaReader deltas = ticket.after()
                .map(view::deltasAfter)
                .orElseGet(() -> view.deltas(new StoreFolder(engine.folder()).scratch()))) {
            batches.start(new Schema(rows.fields()));
            IdentityFollower follower = new IdentityFollower(deltas, new ArrowOutput(rows, batches));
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

    /** Writes each change and each commit as a row of a stream's batches. */
    private record ArrowOutput(ArrowDeltaRows rows, BatchStream batches) implements DeltaOutput {
        @Override
        public void change(long revision, byte @Nullable [] before, byte @Nullable [] after) {
            batches.endRow(rows.setChange(batches.vectors(), batches.row(), revision, before, after));
        }

        @Override
        public void commit(StoredManifest manifest) {
            batches.endRow(
                    rows.setCommit(batches.vectors(), batches.row(), Redaction.of(manifest, batches::principal)));
        }

        /** It is called after every round, so an idle stream too learns of a cancellation or a revoked right. */
        @Override
        public void flush() {
            batches.check();
            batches.flush();
        }
    }
}
