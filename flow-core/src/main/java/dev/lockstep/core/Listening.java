package dev.lockstep.core;

import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.revisions.internal.Doorbell;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A listener that is attached. It reads the revision files, so the engine never waits for it. */
final class Listening implements Attachments.Consuming {
    private final Host host;
    private final String view;
    private final Consumer<RelationalRevision> onStart;
    private final Consumer<Next.Delta> onDelta;
    /** The view and its newest revision at the time of asking, so that nothing committed after that is missed. */
    private final Optional<PublishedView> present;

    private final long presentRevision;
    private final Worker worker;
    private volatile boolean finishing;
    private volatile boolean closed;

    Listening(Host host, String view, Consumer<RelationalRevision> onStart, Consumer<Next.Delta> onDelta) {
        this.host = host;
        this.view = view;
        this.onStart = onStart;
        this.onDelta = onDelta;
        this.present = host.revisions().exists()
                ? host.revisions().find(view).filter(found -> found.head().exists())
                : Optional.empty();
        this.presentRevision = present.map(found -> found.head().revision()).orElse(0L);
        this.worker = new Worker("lockstep-listener", "A listener of " + view, host.notices(), this::follow);
    }

    private void follow() throws InterruptedException {
        try (ViewReader reader = host.engine().reader(view);
                Doorbell doorbell = host.engine().chime().doorbell()) {
            Optional<Position> position = start(this::presentRevision);
            boolean fromOldest = true;
            while (!closed) {
                boolean isLastLook = finishing;
                Next next = position.isEmpty() ? new Next.Pending() : reader.next(position.get(), Duration.ZERO);
                if (next instanceof Next.Delta delta) {
                    position = Optional.of(delta.manifest().position());
                    onDelta.accept(delta);
                    continue;
                } else if (next instanceof Next.Failed failed) {
                    throw failed.cause();
                } else if (next instanceof Next.Retired) {
                    throw RevisionStore.retired(view);
                } else if (next instanceof Next.Reset reset) {
                    fromOldest = reset.reason() == Next.Reason.REBUILT;
                    position = Optional.empty();
                }
                if (position.isEmpty()) {
                    position =
                            start(fromOldest ? () -> reader.oldest(Duration.ZERO) : () -> reader.newest(Duration.ZERO));
                    if (position.isPresent()) {
                        continue;
                    }
                }
                host.engine().requireSound();
                if (isLastLook) {
                    return;
                }
                doorbell.await(List.of(), Long.MAX_VALUE);
            }
        } catch (RuntimeException e) {
            // Closing interrupts it, which can fail a read or the callback.
            if (!closed) {
                throw e;
            }
        }
    }

    private Optional<RelationalRevision> presentRevision() {
        try {
            return present.map(found -> found.revision(
                    presentRevision, new StoreFolder(host.engine().folder()).scratch()));
        } catch (LockstepException e) {
            if (e.code() != ErrorCode.VIEW_RESET && e.code() != ErrorCode.REVISION_GONE) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private Optional<Position> start(Supplier<Optional<RelationalRevision>> complete) {
        try (RelationalRevision revision = complete.get().orElse(null)) {
            if (revision == null) {
                return Optional.empty();
            }
            onStart.accept(revision);
            return Optional.of(revision.manifest().position());
        }
    }

    @Override
    public void finishSoon() {
        finishing = true;
        host.engine().chime().ring();
    }

    @Override
    public Worker worker() {
        return worker;
    }

    @Override
    public CompletionStage<Void> ended() {
        return worker.ended();
    }

    @Override
    public void close() {
        host.requireOutsideHooks();
        closed = true;
        worker.interrupt();
        worker.join();
    }
}
