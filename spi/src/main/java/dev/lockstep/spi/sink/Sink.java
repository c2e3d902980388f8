package dev.lockstep.spi.sink;

import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.error.LockstepException;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * One connection to a destination. The engine asks where each view stands, gives the revisions that follow in order, and
 * commits. One thread uses it.
 *
 * <pre>{@code
 * public void append(Next.Delta delta) {
 *     for (RowChange change : delta.changes()) {
 *         if (change.before() != null) transaction.delete(change.before());
 *         if (change.after() != null) transaction.insert(change.after());
 *     }
 *     transaction.put(delta.manifest().view(), delta.manifest().position().toString());
 * }
 * }</pre>
 *
 * <p>Delivery is exactly once if a sink keeps two rules. It stores each view's position in the destination, and commits it
 * in the same transaction as the rows. And once a newer connection is open, it commits nothing more and throws SINK_FENCED.
 *
 * <p>After any error the sink is closed. What follows depends on the error:
 *
 * <table>
 *   <caption>Errors</caption>
 *   <tr><td>SINK_UNAVAILABLE<td>the engine connects again, after pauses that grow to 10 seconds
 *   <tr><td>SINK_VIEW_FAILED<td>it connects again, leaves out the view of the call or of the fact VIEW, and tries it now and then
 *   <tr><td>any other<td>the sink stops. An exception of another class is reported as SINK_FAILED
 * </table>
 */
public interface Sink extends AutoCloseable {
    /**
     * The position that was last committed for a view, or nothing if the destination does not have the view or it is
     * retired. Each connection is asked once, before it is given a revision of the view. {@link #fail} may come earlier.
     */
    Optional<Position> position(String view);

    /**
     * Makes a revision all that the destination has of its view, and stores its position. It is called when there is no
     * position, or no delta follows it. The columns may differ from before. The revision may be larger than memory, and is
     * readable only during the call.
     */
    void replace(RelationalRevision revision);

    /**
     * Applies the revision after the view's position, and stores its position, even if it has no changes. It may be larger
     * than memory, and is readable only during the call. Its columns are those of the revision before.
     */
    void append(Next.Delta delta);

    /**
     * Applies the revision after the view's position in place of {@link #append}, if that revision changes the columns' types,
     * nullability or labels, or the key. The names and their order stay. Each {@code before} has the delta's {@link
     * Next.Delta#previousColumns previous columns}. Unless it is overridden, it replaces the view with that revision.
     *
     * @param whole reads the same revision as all of its rows. Close what it gives, and call it only during this call
     */
    default void alter(Next.Delta delta, Supplier<RelationalRevision> whole) {
        try (RelationalRevision revision = whole.get()) {
            replace(revision);
        }
    }

    /**
     * Forgets the position of a view that is retired. Its rows may stay. A new connection may be told again, also of a view
     * that the destination never had.
     */
    void retire(String view);

    /**
     * Says that the view, or its delivery, has failed after its position, so that the destination can show that its rows are
     * stale. A new connection may be told again. Any later revision ends the failure.
     */
    default void fail(String view, LockstepException cause) {}

    /** Says that the view has begun or ceased to wait for a repair revision. Any revision also ends the wait. */
    default void repairing(String view, boolean isRepairing) {}

    /** Throws unless the destination answers. It is called every few seconds while there is nothing to commit. */
    default void ping() {}

    /** Makes all that was given since the last commit durable and visible, at once. */
    void commit();

    /** Drops what is not committed, and lets go of the connection. */
    @Override
    void close();
}
