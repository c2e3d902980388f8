package dev.lockstep.spi.internal.sink;

import dev.lockstep.format.Position;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import java.util.Optional;

/**
 * One connection to a destination, which keeps each view's position together with its rows. It is given whole revisions in
 * order, and shows them only on {@link #commit}. One thread uses it.
 *
 * <p>After any error it is closed. An error of the class UNAVAILABLE leads to a new connection. So does SINK_VIEW_FAILED,
 * which names a view that is then left out, and tried again now and then. Any other stops the sink.
 */
public interface Sink extends AutoCloseable {
    /** Where a view stands in the destination, or nothing if it is not there or is retired. It is asked before the view is first given. */
    Optional<Position> position(String view);

    /** Makes a revision all that the destination has of its view: at first, and after a reset. It may be of any size. */
    void replace(VerifiedRevision revision);

    /** Adds the revision after the view's position. It may be of any size, and is readable only during the call. */
    void append(VerifiedDelta delta);

    /** Says that the view, or its delivery, has failed after its position. A new connection may be told again. */
    void fail(String view, LockstepException cause);

    /** Says that the view is retired. A new connection may be told again, also of a view that it never had. */
    void retire(String view);

    /** Says that the view has begun or ceased to wait for a repair revision. Any revision ends that too. */
    default void repairing(String view, boolean isRepairing) {}

    /** Fails unless the destination answers. It is called while there is nothing to commit. */
    void ping();

    /** Makes all that was given since the last commit durable and visible. */
    void commit();

    /** Drops what is not committed. */
    @Override
    void close();
}
