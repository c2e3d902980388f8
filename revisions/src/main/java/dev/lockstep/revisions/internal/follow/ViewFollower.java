package dev.lockstep.revisions.internal.follow;

import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.revisions.internal.FileViewReader;
import dev.lockstep.revisions.internal.RevisionStore;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a consumer's copy of a view up to date, by the view's name. The consumer gets a complete revision, then each delta,
 * and a complete revision again whenever no delta follows its position: after a rebuild, a restore, or retention that has
 * overtaken it. All that it gets is already verified. One thread at a time may use it.
 */
public final class ViewFollower {
    /** The revision with which a consumer starts an identity of the view. */
    public enum Start {
        /** For one that needs only the present rows. */
        NEWEST,
        /**
         * For one that wants every delta. If it loses its place within an identity it goes on with the newest, since
         * retention would soon overtake it again.
         */
        OLDEST
    }

    /** The consumer. The follower's position moves only when a call returns. */
    public interface Handler {
        /** Replaces the copy. The revision is closed after the call. */
        void load(VerifiedRevision revision);

        /** Takes the next delta, which stays readable until the follower is next advanced. */
        void apply(VerifiedDelta delta);

        /** Says that a complete revision is about to be looked for and read, which can take long. */
        default void beforeLoad(Optional<Next.Reset> reason) {}

        /** Says that the view has failed. It is said at each advance, until the view is rebuilt. */
        default void failed(LockstepException cause) {
            throw cause;
        }

        /** Says that the view is retired. It is said at each advance, until another view takes the name. */
        default void retired(LockstepException error) {
            throw error;
        }

        static Handler of(Consumer<? super VerifiedRevision> load, Consumer<? super VerifiedDelta> apply) {
            return new Handler() {
                @Override
                public void load(VerifiedRevision revision) {
                    load.accept(revision);
                }

                @Override
                public void apply(VerifiedDelta delta) {
                    apply.accept(delta);
                }
            };
        }
    }

    private final ViewReader reader;
    private final Start start;
    private final Handler handler;
    private String view;
    private boolean defersTyped;
    private @Nullable Position position;

    /**
     * The caller closes the reader.
     *
     * @param view the name for errors, until a manifest gives it
     */
    public ViewFollower(ViewReader reader, String view, Start start, Handler handler) {
        this.reader = reader;
        this.view = view;
        this.start = start;
        this.handler = handler;
    }

    /** For a consumer that seldom reads a delta's {@link VerifiedDelta#changes}, which at a change of types can be all rows. */
    public ViewFollower deferringTypedDeltas() {
        defersTyped = true;
        return this;
    }

    /** Goes on after a revision that the consumer already has. */
    public void resumeAfter(Position held) {
        position = held;
    }

    /** Forgets the position, so that the consumer gets a complete revision next. */
    public void restart() {
        position = null;
    }

    /** That of the last revision that the consumer has taken. */
    public Optional<Position> position() {
        return Optional.ofNullable(position);
    }

    /** Gives the consumer one revision, if there is one within the wait, and says whether there was. */
    public boolean advance(Duration wait) {
        if (position == null) {
            return load(Optional.empty(), wait);
        }
        Next next = reader instanceof FileViewReader files
                ? files.next(position, wait, defersTyped)
                : reader.next(position, wait);
        if (next instanceof VerifiedDelta delta) {
            handler.apply(delta);
            position = delta.manifest().position();
            return true;
        } else if (next instanceof Next.Reset reset) {
            return load(Optional.of(reset), wait);
        } else if (next instanceof Next.Failed failed) {
            handler.failed(failed.cause());
        } else if (next instanceof Next.Retired) {
            handler.retired(RevisionStore.retired(view));
        }
        return false;
    }

    private boolean load(Optional<Next.Reset> reset, Duration wait) {
        boolean isNewIdentity =
                reset.map(found -> found.reason() == Next.Reason.REBUILT).orElse(true);
        handler.beforeLoad(reset);
        try (RelationalRevision revision = read(start == Start.OLDEST && isNewIdentity, wait)) {
            if (revision == null) {
                return false;
            }
            handler.load((VerifiedRevision) revision);
            view = revision.manifest().view();
            position = revision.manifest().position();
            return true;
        }
    }

    private @Nullable RelationalRevision read(boolean oldest, Duration wait) {
        try {
            return (oldest ? reader.oldest(wait) : reader.newest(wait)).orElse(null);
        } catch (LockstepException e) {
            if (e.code() == ErrorCode.VIEW_RETIRED) {
                handler.retired(e);
            } else if (isFailureBeforeFirstRevision(e)) {
                handler.failed(e);
            } else {
                throw e;
            }
            return null;
        }
    }

    private static boolean isFailureBeforeFirstRevision(LockstepException error) {
        return "0".equals(error.facts().get(Fact.REVISION)) && error.code() != ErrorCode.STORE_DAMAGED;
    }
}
