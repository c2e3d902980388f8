package dev.lockstep.kafka.source.internal;

import dev.lockstep.format.error.LockstepException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Picks events from the lanes, a transaction after another. It never waits. */
sealed interface Grouping permits CountedTransactions, SingleEvents {
    record Commit(@Nullable String transaction, Instant time) {}

    /** Passes on what the lanes hold of the next transaction, and gives its commit if that makes it whole. */
    Optional<Commit> advance();

    /** The event that the open transaction waits for, as the error that it is if it never comes. */
    Optional<LockstepException> lack();

    /** Whether something has come that belongs before the open transaction, so that reading must start again before both. */
    boolean isOvertaken();

    /** Whether no part of a transaction has been taken, so that the {@link #cursors} are a place to go on from. */
    boolean isBetweenTransactions();

    /** Whether all that was whole in the topics at the goal has been passed on. */
    boolean hasReached(Goal goal);

    /** As it is now. Its last commit is the LSN of the last END, or 0. */
    CommitHistory history();

    Map<TopicPartition, Cursor> cursors();
}
