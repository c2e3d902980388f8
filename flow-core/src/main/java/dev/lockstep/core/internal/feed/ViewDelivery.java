package dev.lockstep.core.internal.feed;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.ViewState;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One view on its way to a sink. It reads a delta ahead, so that all views can be given in the order of their versions. */
final class ViewDelivery implements AutoCloseable {

    private final String view;
    private final ViewReader reader;
    private final SinkCommits sink;
    private final boolean keepsHistory;
    private final Consumer<String> notices;
    private @Nullable Position position;
    private @Nullable VerifiedDelta upcoming;
    private boolean isRepairing;

    /** The last thing that the sink was told in place of a revision. */
    private @Nullable Class<? extends Next> told;

    ViewDelivery(String view, ViewReader reader, SinkCommits sink, boolean keepsHistory, Consumer<String> notices) {
        this.view = view;
        this.reader = reader;
        this.sink = sink;
        this.keepsHistory = keepsHistory;
        this.notices = notices;
        this.position = sink.position(view)
                .map(stored -> new Position(stored.identity(), stored.revision(), stored.chain(), ""))
                .orElse(null);
    }

    Optional<Position> position() {
        return Optional.ofNullable(position);
    }

    /** Gives the sink all that comes before the next delta. */
    void prepare(PublishedView published) {
        boolean waits = nextVersion() == Long.MAX_VALUE && position != null && published.state() == ViewState.REPAIRING;
        if (waits != isRepairing) {
            isRepairing = waits;
            sink.give(destination -> destination.repairing(view, waits));
        }
    }

    /** The version of the next delta, or the greatest if there is none. Whatever comes in place of one is given at once. */
    long nextVersion() {
        if (position == null) {
            startOver(keepsHistory);
        }
        if (position != null && upcoming == null) {
            Next next = reader.next(position, Duration.ZERO);
            if (next instanceof VerifiedDelta delta) {
                upcoming = delta;
            } else {
                handle(next);
            }
        }
        return upcoming == null ? Long.MAX_VALUE : upcoming.manifest().version();
    }

    /** Gives the sink the next delta, and says how large that was. */
    long giveDelta() {
        VerifiedDelta delta = requireNonNull(upcoming);
        sink.give(destination -> destination.append(delta));
        position = delta.manifest().position();
        upcoming = null;
        isRepairing = false;

        return delta.buffer().bytes();
    }

    private void handle(Next next) {
        if (next instanceof Next.Reset reset) {
            if (startOver(keepsHistory && reset.reason() == Next.Reason.REBUILT)) {
                notices.accept("view " + view + " is sent whole again: " + reset.detail());
            }
        } else if (!(next instanceof Next.Pending) && !next.getClass().equals(told)) {
            told = next.getClass();
            if (next instanceof Next.Failed failed) {
                sink.give(destination -> destination.fail(view, failed.cause()));
            } else {
                sink.give(destination -> destination.retire(view));
                position = null;
            }
        }
    }

    /** Says whether there was a revision to start from. */
    private boolean startOver(boolean fromOldest) {
        // Reading a whole view can take longer than a destination lets a transaction stay open.
        sink.commit();
        try (RelationalRevision revision = complete(fromOldest).orElse(null)) {
            if (revision != null) {
                sink.give(destination -> destination.replace((VerifiedRevision) revision));
                position = revision.manifest().position();
                told = null;
            }
            return revision != null;
        }
    }

    private Optional<RelationalRevision> complete(boolean oldest) {
        try {
            return oldest ? reader.oldest(Duration.ZERO) : reader.newest(Duration.ZERO);
        } catch (LockstepException e) {
            if (e.code() == ErrorCode.VIEW_RETIRED) {
                handle(new Next.Retired());
            } else if ("0".equals(e.facts().get(Fact.REVISION)) && e.code() != ErrorCode.STORE_DAMAGED) {
                // It has failed without a revision.
                handle(new Next.Failed(e));
            } else {
                throw e;
            }
            return Optional.empty();
        }
    }

    @Override
    public void close() {
        reader.close();
    }
}
