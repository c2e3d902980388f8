package dev.lockstep.core;

import dev.lockstep.core.internal.embedded.EngineHost;
import dev.lockstep.format.Next;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.revisions.internal.PublishWatch;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.follow.FollowLoop;
import dev.lockstep.revisions.internal.follow.ViewFollower;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A listener that is attached. It reads the revision files, so the engine never waits for it. */
final class ListenerAttachment implements AttachedConsumers.ViewConsumer {
    private final EngineHost host;
    private final String view;
    private final Consumer<RelationalRevision> onStart;
    private final Consumer<Next.Delta> onDelta;

    /** The view and its newest revision at the time of asking, so that nothing committed after that is missed. */
    private final Optional<PublishedView> present;

    private final long presentRevision;
    private final AttachmentThread thread;
    private volatile boolean isFinishing;
    private volatile boolean isClosed;

    ListenerAttachment(
            EngineHost host, String view, Consumer<RelationalRevision> onStart, Consumer<Next.Delta> onDelta) {
        this.host = host;
        this.view = view;
        this.onStart = onStart;
        this.onDelta = onDelta;
        this.present = find(host, view).filter(found -> found.head().exists());
        this.presentRevision = present.map(found -> found.head().revision()).orElse(0L);
        this.thread = new AttachmentThread("lockstep-listener", "A listener of " + view, host.notices(), this::follow);
    }

    /** Refuses a name that is unknown or retired. A new view that waits for the rebuild of its parent has no files yet. */
    private static Optional<PublishedView> find(EngineHost host, String view) {
        try {
            return Optional.of(host.view(view));
        } catch (LockstepException e) {
            if (e.code() != ErrorCode.VIEW_NOT_READY) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private void follow() throws InterruptedException {
        try (ViewReader reader = host.engine().reader(view);
                PublishWatch published = host.engine().publishSignal().publishWatch()) {
            ViewFollower follower = new ViewFollower(
                    reader, view, ViewFollower.Start.OLDEST, ViewFollower.Handler.of(onStart, onDelta));
            startWithPresentRevision(follower);
            FollowLoop.on(published)
                    .stoppingWhen(() -> isClosed)
                    .finishingWhen(() -> isFinishing)
                    .run(() -> {
                        boolean hasMoved = follower.advance(Duration.ZERO);
                        if (!hasMoved) {
                            host.engine().requireSound();
                        }
                        return hasMoved;
                    });
        } catch (RuntimeException | InterruptedException e) {
            // Closing interrupts the thread, which can fail a read or the callback.
            if (!thread.wasInterrupted()) {
                throw e;
            }
        }
    }

    private void startWithPresentRevision(ViewFollower follower) {
        try (RelationalRevision revision = readPresentRevision()) {
            if (revision != null) {
                onStart.accept(revision);
                follower.resumeAfter(revision.manifest().position());
            }
        }
    }

    /** Gives null if there was none, or if a rebuild or retention has taken it since. */
    private @Nullable RelationalRevision readPresentRevision() {
        try {
            return present.map(found -> found.revision(presentRevision, host.scratch()))
                    .orElse(null);
        } catch (LockstepException e) {
            if (e.code() != ErrorCode.VIEW_RESET && e.code() != ErrorCode.REVISION_GONE) {
                throw e;
            }
            return null;
        }
    }

    String view() {
        return view;
    }

    /** The error that has ended it, until it is closed. */
    Optional<String> problem() {
        return thread.failure()
                .filter(unused -> !isClosed)
                .map(error -> error instanceof LockstepException ? error.getMessage() : error.toString());
    }

    @Override
    public void start(boolean isAwaited) {
        thread.start(isAwaited);
    }

    @Override
    public void finishSoon() {
        isFinishing = true;
        host.engine().publishSignal().signal();
    }

    @Override
    public AttachmentThread thread() {
        return thread;
    }

    @Override
    public CompletionStage<Void> ended() {
        return thread.ended();
    }

    @Override
    public void close() {
        host.requireOutsideHooks();
        isClosed = true;
        thread.abandon();
        host.engine().publishSignal().signal();
        thread.interrupt();
        thread.join();
    }
}
