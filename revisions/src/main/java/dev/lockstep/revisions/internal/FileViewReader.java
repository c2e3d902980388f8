package dev.lockstep.revisions.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.ChangeBuffer;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.ViewManifest;
import dev.lockstep.format.internal.row.ColumnChange;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Follows a view's name through a store's files. It keeps its place, so asking for one revision after another seeks once. */
public final class FileViewReader implements ViewReader {
    private final RevisionStore store;
    private final String name;
    private final Path scratch;
    private final PublishWatch publishWatch;
    private @Nullable Cursor cursor;
    private @Nullable ChangeBuffer given;
    private @Nullable ChangeBuffer givenTyped;
    private boolean closed;

    private record Cursor(PublishedView view, DeltaReader deltas, SchemaColumns columns, Position position) {}

    public FileViewReader(RevisionStore store, String name, Path scratch, PublishWatch publishWatch) {
        this.store = store;
        this.name = name;
        this.scratch = scratch;
        this.publishWatch = publishWatch;
    }

    @Override
    public Optional<RelationalRevision> newest(Duration wait) {
        return complete(wait, PublishedView::lastRevision);
    }

    @Override
    public Optional<RelationalRevision> oldest(Duration wait) {
        return complete(wait, view -> view.listing().oldest());
    }

    private Optional<RelationalRevision> complete(Duration wait, ToLongFunction<PublishedView> which) {
        return await(wait, Optional::isPresent, () -> {
            forget();
            while (true) {
                try {
                    return find().map(view -> view.revision(which.applyAsLong(view), scratch));
                } catch (LockstepException e) {
                    if (e.code() == ErrorCode.VIEW_NOT_READY) {
                        return Optional.empty();
                    } else if (e.code() != ErrorCode.VIEW_RESET && e.code() != ErrorCode.REVISION_GONE) {
                        throw e;
                    }
                    // A rebuild or retention has overtaken the read, so there is a later revision to take.
                }
            }
        });
    }

    @Override
    public Next next(Position after, Duration wait) {
        return next(after, wait, false);
    }

    /**
     * @param defersTyped whether a {@linkplain VerifiedDelta#typedBuffer typed delta} is computed only if it is read. That saves
     *     a pass over the whole view, but the read can then find that retention has taken the revision before.
     */
    public Next next(Position after, Duration wait, boolean defersTyped) {
        return await(wait, next -> !(next instanceof Next.Pending), () -> {
            try {
                return look(after, defersTyped);
            } catch (LockstepException e) {
                forget();
                return answerFor(e);
            }
        });
    }

    private static Next answerFor(LockstepException error) {
        return switch (error.code()) {
            case VIEW_RETIRED -> new Next.Retired();
            case VIEW_RESET -> new Next.Reset(Next.Reason.REBUILT, error.plainMessage());
            case REVISION_GONE -> new Next.Reset(Next.Reason.COLLECTED, error.plainMessage());
            case VIEW_NOT_READY -> new Next.Pending();
            default -> throw error;
        };
    }

    private Next look(Position after, boolean defersTyped) {
        release();
        if (cursor == null || !cursor.position().equals(after)) {
            forget();
            Optional<Next> instead = seek(after);
            if (instead.isPresent()) {
                return instead.get();
            }
        }
        Cursor at = requireNonNull(cursor);
        if (!at.deltas().nextRevision()) {
            // The head is final once the failure is there, so it is looked at once more.
            Optional<LockstepException> failure = at.view().failure();
            if (failure.isEmpty() || !at.deltas().nextRevision()) {
                return failure.<Next>map(Next.Failed::new).orElseGet(Next.Pending::new);
            }
        }
        given = ChangeBuffer.of(at.deltas(), scratch);
        ViewManifest manifest = new ViewManifest(name, at.deltas().manifest(), "");
        Optional<ColumnChange> change = at.deltas().columnChange();
        SchemaColumns columns =
                change.isPresent() ? new SchemaColumns(change.get().to()) : at.columns();
        givenTyped = at.deltas()
                .typedDelta(scratch)
                .map(typed -> ChangeBuffer.deferring(typed, scratch))
                .orElse(null);
        if (givenTyped != null && !defersTyped) {
            givenTyped.fill();
        }
        cursor = new Cursor(at.view(), at.deltas(), columns, manifest.position());
        return new VerifiedDelta(manifest, columns, given, change, requireNonNullElse(givenTyped, given));
    }

    /** Sets the cursor, or gives the answer if the position is not in the view's history. */
    private Optional<Next> seek(Position after) {
        Optional<PublishedView> found = find();
        if (found.isEmpty()) {
            return Optional.of(new Next.Pending());
        }
        PublishedView view = found.get();
        view.requireIdentity(after.identity());
        Optional<LockstepException> failure = view.failure();
        if (view.head().revision() < after.revision()) {
            // After a power cut or a restore, the view has yet to publish the position's revision again.
            view.requireListed();
            return Optional.of(
                    failure.isPresent() ? diverged("the view has failed before that revision") : new Next.Pending());
        }
        DeltaReader deltas = view.deltasAfter(after.revision());
        cursor = new Cursor(view, deltas, new SchemaColumns(deltas.schema()), after);
        if (!deltas.totalsAtStart().chain().toString().equals(after.chain())) {
            forget();
            return Optional.of(diverged("the view's revision " + after.revision() + " is another one"));
        }
        return Optional.empty();
    }

    private static Next diverged(String detail) {
        return new Next.Reset(Next.Reason.DIVERGED, detail);
    }

    private Optional<PublishedView> find() {
        Optional<PublishedView> view = store.exists() ? store.find(name) : Optional.empty();
        if (view.filter(found -> found.listing().role() == Listing.Role.RETIRED).isPresent()) {
            throw RevisionStore.retired(name);
        }
        return view;
    }

    private <T> T await(Duration wait, Predicate<T> isAnswer, Supplier<T> look) {
        long start = System.nanoTime();
        long nanos = TimeUnit.NANOSECONDS.convert(wait);
        T answer = whileOpen(look);
        for (long left;
                !isAnswer.test(answer) && (left = nanos - (System.nanoTime() - start)) > 0;
                answer = whileOpen(look)) {
            try {
                publishWatch.await(whileOpen(this::foldersToWatch), left);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                break;
            }
        }
        return answer;
    }

    /** An engine that closes also closes its readers, from another thread. */
    private synchronized <T> T whileOpen(Supplier<T> look) {
        if (closed) {
            throw new IllegalStateException("the reader is closed");
        }
        return look.get();
    }

    private List<Path> foldersToWatch() {
        Optional<PublishedView> view =
                cursor != null ? Optional.of(cursor.view()) : store.exists() ? store.find(name) : Optional.empty();
        return view.map(PublishedView::folders).orElseGet(() -> List.of(store.viewsFolder()));
    }

    private void release() {
        try (ChangeBuffer unused = given;
                ChangeBuffer unusedTyped = givenTyped) {
            given = null;
            givenTyped = null;
        }
    }

    private void forget() {
        release();
        if (cursor != null) {
            cursor.deltas().close();
            cursor = null;
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        try (publishWatch) {
            forget();
        }
    }
}
