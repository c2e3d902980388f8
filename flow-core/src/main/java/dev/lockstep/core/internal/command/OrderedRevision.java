package dev.lockstep.core.internal.command;

import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.core.internal.view.ShownRows;
import dev.lockstep.core.query.RowsRequest;
import dev.lockstep.core.query.ViewRows;
import dev.lockstep.format.Row;
import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Streams one revision's rows from its files, in the order of the view's ORDER BY. */
public final class OrderedRevision implements ViewRows {
    private final PublishedView view;
    private final RowsRequest request;
    private final Optional<LockstepException> failure;
    private final long revision;
    private final ShownRows order;
    private final Changes stored;
    private final RowIterator rows;
    private final Path scratch;
    private @Nullable Changes sorted;
    private @Nullable Change change;
    private long copiesLeft;

    public static ViewRows open(Path folder, RowsRequest request, Path scratch) {
        return new OrderedRevision(folder, request, scratch);
    }

    private OrderedRevision(Path folder, RowsRequest request, Path scratch) {
        this.request = request;
        this.scratch = scratch;
        this.view = find(new RevisionStore(folder), request);
        // Read before the head, so that a failure is reported only if the head is final.
        this.failure = request.revision().isEmpty() ? view.failure() : Optional.empty();
        this.revision = request.revision()
                .orElseGet(() -> request.time().map(view::revisionAsOf).orElseGet(view::lastRevision));
        this.order = new ShownRows(new StoreFolder(folder), view.descriptor(), revision);
        this.stored = view.rows(revision, scratch);
        this.rows = new RowIterator(columns(), this::next);
    }

    private static PublishedView find(RevisionStore store, RowsRequest request) {
        if (request.identity().isPresent()) {
            return store.view(request.view(), request.identity().get());
        }
        return request.time().isPresent()
                ? store.viewAsOf(request.view(), request.time().get())
                : store.view(request.view());
    }

    private byte @Nullable [] next() {
        if (sorted == null) {
            sorted = order.sort(stored, scratch);
        }
        if (copiesLeft == 0) {
            change = sorted.next();
            copiesLeft = change == null ? 0 : change.copies();
        }
        if (change == null) {
            return null;
        }
        copiesLeft--;
        return change.after();
    }

    @Override
    public SchemaColumns columns() {
        return new SchemaColumns(view.descriptor().schemaAt(revision));
    }

    @Override
    public long revision() {
        return revision;
    }

    @Override
    public Iterator<Row> iterator() {
        return rows.take();
    }

    @Override
    public List<String> remarks() {
        List<String> remarks = new ArrayList<>();
        order.shortfall().ifPresent(remarks::add);
        if (request.revision().isEmpty() && revision == view.head().revision()) {
            failure.ifPresent(error ->
                    remarks.add("This is the view's last good revision. It then failed with " + error.report()));
            if (failure.isEmpty() && view.listing().isPaused()) {
                remarks.add("The view is paused at this revision.");
            } else if (view.state() == ViewState.REPAIRING) {
                view.pendingRepair()
                        .ifPresent(repair -> remarks.add(
                                "The view waits for a repair after this revision, because " + repair.cause() + "."));
            }
        }
        return remarks;
    }

    @Override
    public void close() {
        rows.close();
        try (stored) {
            if (sorted != null) {
                sorted.close();
            }
        }
    }
}
