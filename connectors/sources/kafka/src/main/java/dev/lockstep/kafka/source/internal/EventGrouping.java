package dev.lockstep.kafka.source.internal;

import dev.lockstep.format.error.LockstepException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Picks events from the partitions' buffers in commit order, one transaction after another. It never waits. */
sealed interface EventGrouping permits CountedTransactions, SingleEvents {
    record Commit(@Nullable String transaction, Instant time) {}

    /** Passes on what the buffers hold of the next transaction, and gives its commit if that makes it whole. */
    Optional<Commit> advance();

    /** If the open transaction waits for an event, the error to give should that never come. */
    Optional<LockstepException> missingEvent();

    /**
     * Whether a statement has come that belongs before the open transaction, so that reading must start again from the store's
     * position.
     */
    boolean isOvertaken();

    /** Whether no part of a transaction has been taken, so that the {@link #cursors} are a place to go on from. */
    boolean isBetweenTransactions();

    /** Whether all transactions that were whole at these end offsets have been passed on. */
    boolean hasReached(EndOffsets endOffsets);

    /** The current history. Its last commit is the LSN of the last END, or 0. */
    CommitHistory history();

    Map<TopicPartition, PartitionCursor> cursors();
}
