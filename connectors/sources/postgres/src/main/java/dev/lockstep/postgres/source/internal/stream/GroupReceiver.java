package dev.lockstep.postgres.source.internal.stream;

import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.format.error.LockstepException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a stream's messages into groups. The server sends each message by itself, and waking for each would cost both
 * sides more than the message does. So the receiver has three paces:
 *
 * <ul>
 *   <li>While messages are few, it blocks, and a group is whatever has come when it wakes.
 *   <li>While they are many, it pauses once before it ends a group.
 *   <li>In a backlog, it reads and pauses until the group is full.
 * </ul>
 */
public final class GroupReceiver {
    private static final long SHORTEST_PAUSE_NANOS = Duration.ofMillis(2).toNanos();
    private static final long LONGEST_PAUSE_NANOS = Duration.ofMillis(8).toNanos();
    private static final Duration BACKLOG_LAG = Duration.ofMillis(100);
    private static final Duration LONGEST_GATHERING = Duration.ofMillis(100);

    /** Messages are many from this count in the recent past, which is about 1,000 small transactions a second. */
    private static final double MANY_MESSAGES = 150;

    private static final double RECENT_NANOS = Duration.ofMillis(20).toNanos();

    private final ReplicationStream stream;
    private final StopSignal stop;
    /** The number of messages, in which each counts for less the longer ago it came. */
    private double recentMessages;

    private long countedAt = System.nanoTime();
    /** What ended the last group. It is thrown once that has been taken. */
    private @Nullable LockstepException failure;

    public GroupReceiver(ReplicationStream stream, StopSignal stop) {
        this.stream = stream;
        this.stop = stop;
    }

    /** The next group, which is empty if only a keepalive came, or nothing within the time. */
    public ReceivedGroup receive(Duration limit) {
        if (failure != null) {
            throw failure;
        }
        ReceivedGroup group = new ReceivedGroup();
        try {
            gather(group, limit);
        } catch (LockstepException e) {
            if (group.isEmpty()) {
                throw e;
            }
            failure = e;
        }
        return group;
    }

    private void gather(ReceivedGroup group, Duration limit) {
        if (!drainTo(group)) {
            stream.await(limit);
            drainTo(group);
        }
        Deadline end = Deadline.after(LONGEST_GATHERING);
        boolean wantsMore = recentMessages >= MANY_MESSAGES;
        while (wantsMore && !group.isFull()) {
            stop.pause(pause());
            wantsMore = drainTo(group) && group.lag().compareTo(BACKLOG_LAG) > 0 && !end.hasPassed();
        }
    }

    /** The busier the server is, the more commits share a look at the catalog and a sync. */
    private Duration pause() {
        return Duration.ofNanos(
                Math.min((long) (SHORTEST_PAUSE_NANOS * recentMessages / MANY_MESSAGES), LONGEST_PAUSE_NANOS));
    }

    /** Adds what has arrived, and tells whether anything had. */
    private boolean drainTo(ReceivedGroup group) {
        long before = stream.messagesRead();
        while (!group.isFull()) {
            byte[] message = stream.poll();
            if (message == null) {
                break;
            }
            group.add(message);
        }
        long count = stream.messagesRead() - before;
        long now = System.nanoTime();
        recentMessages = recentMessages * Math.exp((countedAt - now) / RECENT_NANOS) + count;
        countedAt = now;
        return count > 0;
    }
}
