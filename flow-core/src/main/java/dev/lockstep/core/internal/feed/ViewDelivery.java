package dev.lockstep.core.internal.feed;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.Manifest;
import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.revisions.internal.follow.ViewFollower;
import dev.lockstep.revisions.internal.follow.ViewFollower.Start;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One view on its way to a sink. It reads a delta ahead, so that all views can be given in the order of their versions. */
final class ViewDelivery implements ViewFollower.Handler, AutoCloseable {
    private static final Set<ErrorCode> OVERTAKEN =
            Set.of(ErrorCode.REVISION_GONE, ErrorCode.VIEW_RESET, ErrorCode.VIEW_RETIRED, ErrorCode.VIEW_UNKNOWN);

    private final String view;
    private final Path folder;
    private final ViewReader reader;
    private final ViewFollower follower;
    private final SinkConnection sink;
    private final Consumer<String> notices;

    /** That of the last revision that the sink was given. The follower is one further while a delta is upcoming. */
    private @Nullable Position position;

    private @Nullable VerifiedDelta upcoming;

    /** The upcoming revision as all of its rows, from when it is read until the sink takes it. */
    private @Nullable RelationalRevision whole;

    private Optional<Next.Reset> reset = Optional.empty();
    private boolean isRepairing;

    /** What this connection has last been told of the view, so that it is not told twice. */
    private ViewState told = ViewState.RUNNING;

    ViewDelivery(String view, LiveEngine engine, SinkConnection sink, boolean keepsHistory, Consumer<String> notices) {
        this.view = view;
        this.folder = engine.folder();
        this.sink = sink;
        this.notices = notices;
        this.position = sink.position(view)
                .map(stored -> new Position(stored.identity(), stored.revision(), stored.chain(), ""))
                .orElse(null);
        // The reader is opened only once the sink has answered, since nobody could close it after a failure.
        this.reader = engine.reader(view);
        this.follower =
                new ViewFollower(reader, view, keepsHistory ? Start.OLDEST : Start.NEWEST, this).deferringTypedDeltas();
        position().ifPresent(follower::resumeAfter);
    }

    Optional<Position> position() {
        return Optional.ofNullable(position);
    }

    /** Gives the sink all that comes before the next delta. */
    void prepare(PublishedView published) {
        boolean waits = nextVersion() == Long.MAX_VALUE && position != null && published.state() == ViewState.REPAIRING;
        if (waits != isRepairing) {
            isRepairing = waits;
            sink.give(view, destination -> destination.repairing(view, waits));
        }
    }

    /** The version of the next delta, or the greatest if there is none. Whatever comes in place of one is given at once. */
    long nextVersion() {
        // A complete revision may have a delta after it. A second complete one waits for the next call.
        if (upcoming == null && follower.advance(Duration.ZERO) && upcoming == null) {
            follower.advance(Duration.ZERO);
        }
        return upcoming == null ? Long.MAX_VALUE : upcoming.manifest().version();
    }

    boolean changesColumnsAt(long version) {
        return upcoming != null
                && upcoming.manifest().version() == version
                && upcoming.columnChange().isPresent();
    }

    /** Gives the sink the next delta, and says how large that was. */
    long giveDelta() {
        VerifiedDelta delta = requireNonNull(upcoming);
        sink.give(view, destination -> destination.append(delta));
        return finish(delta);
    }

    /**
     * Gives the sink the next delta of each of these views, which changes its columns. Once the sink asks for one revision whole,
     * all are read, since reading one later could take longer than the destination lets its transaction stay open.
     */
    static void giveColumnChanges(List<ViewDelivery> views) {
        for (int index = 0; index < views.size(); index++) {
            List<ViewDelivery> rest = views.subList(index, views.size());
            views.get(index).giveColumnChange(() -> rest.forEach(ViewDelivery::readWhole));
        }
    }

    private void giveColumnChange(Runnable readAll) {
        VerifiedDelta delta = requireNonNull(upcoming);
        try {
            sink.give(
                    view,
                    destination -> destination.alter(delta, () -> {
                        readAll.run();
                        return requireNonNull(takeWhole());
                    }));
        } catch (LockstepException e) {
            // The sink's call is broken off, so it takes a new connection to learn what has become of the view.
            throw OVERTAKEN.contains(e.code()) ? ErrorCode.SINK_UNAVAILABLE.error(e.plainMessage(), e) : e;
        }
        Optional.ofNullable(takeWhole()).ifPresent(RelationalRevision::close);
        finish(delta);
    }

    private void readWhole() {
        if (whole == null) {
            Manifest manifest = requireNonNull(upcoming).manifest();
            PublishedView published = new RevisionStore(folder).view(view);
            published.requireIdentity(manifest.identity());
            whole = published.revision(manifest.revision(), new StoreFolder(folder).scratch());
        }
    }

    private @Nullable RelationalRevision takeWhole() {
        RelationalRevision taken = whole;
        whole = null;
        return taken;
    }

    private long finish(VerifiedDelta given) {
        position = given.manifest().position();
        upcoming = null;
        told = ViewState.RUNNING;
        isRepairing = false;
        return given.buffer().bytes();
    }

    @Override
    public void apply(VerifiedDelta delta) {
        upcoming = delta;
    }

    @Override
    public void beforeLoad(Optional<Next.Reset> reason) {
        reset = reason;
        // Reading a whole view can take longer than a destination lets a transaction stay open.
        sink.commit();
    }

    @Override
    public void load(VerifiedRevision revision) {
        sink.give(view, destination -> destination.replace(revision));
        position = revision.manifest().position();
        told = ViewState.RUNNING;
        isRepairing = false;
        reset.ifPresent(reason -> notices.accept("view " + view + " is sent whole again: " + reason.detail()));
    }

    @Override
    public void failed(LockstepException cause) {
        if (told != ViewState.FAILED) {
            told = ViewState.FAILED;
            sink.give(view, destination -> destination.fail(view, cause));
        }
    }

    @Override
    public void retired(LockstepException error) {
        if (told != ViewState.RETIRED) {
            told = ViewState.RETIRED;
            sink.give(view, destination -> destination.retire(view));
            position = null;
            follower.restart();
        }
    }

    @Override
    public void close() {
        try (RelationalRevision unused = takeWhole()) {
            reader.close();
        }
    }
}
