package dev.lockstep.revisions.internal.follow;

import java.nio.file.Path;
import java.util.List;

/**
 * What a {@link FollowLoop} moves along a view's revisions.
 *
 * @param <X> the checked exception that its consumer may throw
 */
@FunctionalInterface
public interface RevisionFollower<X extends Exception> {
    /** Passes on what comes next, without waiting, and says whether there was anything. */
    boolean advance() throws X;

    /** Whether no revision can follow the last one that it has passed on. */
    default boolean hasEnded() {
        return false;
    }

    /** The folders in which a new revision shows, for a reader outside the engine's process. */
    default List<Path> foldersToWatch() {
        return List.of();
    }
}
