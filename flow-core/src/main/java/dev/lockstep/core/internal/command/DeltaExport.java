package dev.lockstep.core.internal.command;

import dev.lockstep.core.internal.control.Cancellation;
import dev.lockstep.core.query.DeltaHandler;
import dev.lockstep.core.query.DeltasRequest;
import dev.lockstep.format.RowChange;
import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.delivery.ViewManifest;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.output.DeltaOutput;
import dev.lockstep.format.internal.row.ColumnChange;
import dev.lockstep.revisions.internal.DeltaReader;
import dev.lockstep.revisions.internal.FolderWatch;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.revisions.internal.follow.FollowLoop;
import dev.lockstep.revisions.internal.follow.IdentityFollower;
import java.io.IOException;
import java.time.Duration;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Streams a stretch of a view's history from its files to a handler. */
public final class DeltaExport {
    /** How soon a stop is noticed, and a store that does not exist yet. */
    private static final Duration POLL = Duration.ofMillis(100);

    private final ExternalStore store;
    private final RevisionStore revisions;
    private final DeltasRequest request;
    private final DeltaHandler handler;

    public DeltaExport(ExternalStore store, DeltasRequest request, DeltaHandler handler) {
        this.store = store;
        this.revisions = new RevisionStore(store.folder());
        this.request = request;
        this.handler = handler;
    }

    public void run() throws IOException {
        try {
            if (!request.follows() || awaitView()) {
                export(request.identity()
                        .map(identity -> revisions.view(request.view(), identity))
                        .orElseGet(() -> revisions.view(request.view())));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Cancellation.interrupted();
        }
    }

    /** Says whether the view came before a stop. */
    private boolean awaitView() throws IOException, InterruptedException {
        if (!hasView()) {
            handler.caughtUp();
            store.notices().accept("Waiting for view " + request.view() + " in " + store.folder());
        }
        while (!hasView()) {
            if (store.stop().isCancelled()) {
                return false;
            }
            Thread.sleep(POLL.toMillis());
        }
        return true;
    }

    private boolean hasView() {
        return revisions.exists()
                && revisions
                        .find(request.view())
                        .filter(view -> view.head().exists()
                                || view.state() == ViewState.FAILED
                                || view.state() == ViewState.RETIRED)
                        .isPresent();
    }

    private void export(PublishedView view) throws IOException, InterruptedException {
        OptionalLong after = request.after();
        if (request.identity().isEmpty() && after.isPresent() && view.listing().rebuilt()) {
            store.notices()
                    .accept(
                            "The view has been rebuilt, and numbers its revisions anew. Pass --identity to be sure that --after counts in this history.");
        }
        try (DeltaReader deltas = after.isEmpty() ? view.deltas(store.scratch()) : view.deltasAfter(after.getAsLong());
                FolderWatch watch = new FolderWatch()) {
            if (!handler.comparesAsJson()) {
                deltas.typed(store.scratch());
            }
            SchemaColumns columns = new SchemaColumns(deltas.schema());
            handler.start(columns);
            IdentityFollower follower = new IdentityFollower(deltas, new Output(request.view(), columns, handler));
            follow(follower, watch);
            handler.finish();
            if (request.follows() || after.isPresent()) {
                // A program that goes on from its position must learn that this history has ended.
                view.requireNotFormer();
            }
            if (request.follows()) {
                follower.throwIfEnded();
            }
            follower.failure()
                    .ifPresent(error -> store.notices()
                            .accept("That was the view's last good revision. It then failed with " + error.report()));
        }
    }

    private void follow(IdentityFollower follower, FolderWatch watch) throws IOException, InterruptedException {
        try {
            FollowLoop.on(watch)
                    .lookingEvery(POLL)
                    .stoppingWhen(store.stop()::isCancelled)
                    .finishingWhen(() -> !request.follows())
                    .run(follower);
        } catch (LockstepException e) {
            throw revisions.exists()
                    ? e
                    : ErrorCode.STORE_MISSING.error("the store is gone").with(Fact.FILE, store.folder());
        }
    }

    private static final class Output implements DeltaOutput {
        private final String view;
        private final DeltaHandler handler;
        private SchemaColumns beforeColumns;
        private SchemaColumns columns;

        Output(String view, SchemaColumns columns, DeltaHandler handler) {
            this.view = view;
            this.handler = handler;
            this.beforeColumns = columns;
            this.columns = columns;
        }

        @Override
        public void changeColumns(ColumnChange change) throws IOException {
            columns = new SchemaColumns(change.to());
            handler.changeColumns(beforeColumns, columns);
        }

        @Override
        public void change(long revision, byte @Nullable [] before, byte @Nullable [] after) throws IOException {
            handler.change(revision, new RowChange(beforeColumns.rowOrNull(before), columns.rowOrNull(after)));
        }

        @Override
        public void commit(StoredManifest manifest) throws IOException {
            beforeColumns = columns;
            handler.commit(new ViewManifest(view, manifest, ""));
        }

        @Override
        public void flush() throws IOException {
            handler.caughtUp();
        }
    }
}
