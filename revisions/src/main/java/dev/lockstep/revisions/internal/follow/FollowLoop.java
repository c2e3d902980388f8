package dev.lockstep.revisions.internal.follow;

import dev.lockstep.revisions.internal.PublishWatch;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * The loop of every thread that follows revisions. It works in rounds: it advances a follower until that has caught up, and
 * then waits for the engine to publish again. Whoever makes a stop or finish condition true must also wake the watch, unless
 * the loop {@linkplain #lookingEvery looks by itself}.
 */
public final class FollowLoop {
    private final PublishWatch watch;
    private Duration longestWait = ChronoUnit.FOREVER.getDuration();
    private BooleanSupplier isStopped = () -> false;
    private BooleanSupplier isFinishing = () -> false;

    private FollowLoop(PublishWatch watch) {
        this.watch = watch;
    }

    /** A loop that this watch wakes. It does not close the watch. */
    public static FollowLoop on(PublishWatch watch) {
        return new FollowLoop(watch);
    }

    /** Begins a round at least this often, even if nothing is published. */
    public FollowLoop lookingEvery(Duration period) {
        longestWait = period;
        return this;
    }

    /** Ends before the next revision once this holds. */
    public FollowLoop stoppingWhen(BooleanSupplier condition) {
        isStopped = condition;
        return this;
    }

    /** Ends once this holds and the follower has everything that was published by then. */
    public FollowLoop finishingWhen(BooleanSupplier condition) {
        isFinishing = condition;
        return this;
    }

    /** Returns when the loop is stopped or finished, or the follower has ended. */
    public <X extends Exception> void run(RevisionFollower<X> follower) throws X, InterruptedException {
        while (true) {
            // Asked before the round, so that the last round sees all that was published before the request.
            boolean isLastRound = isFinishing.getAsBoolean();
            do {
                if (isStopped.getAsBoolean()) {
                    return;
                }
            } while (follower.advance());
            if (isLastRound || follower.hasEnded()) {
                return;
            }
            watch.await(follower.foldersToWatch(), TimeUnit.NANOSECONDS.convert(longestWait));
        }
    }
}
