package dev.lockstep.format;

import java.time.Duration;
import java.util.Optional;

/**
 * Reads one view, by its name. One thread at a time may use it. With a wait of zero it only looks, and an interrupt ends a wait.
 *
 * <pre>{@code
 * Next next = reader.next(position, Duration.ofSeconds(30));
 * if (next instanceof Next.Delta delta) {
 *     delta.changes().forEach(index::apply);
 *     position = delta.manifest().position();
 * }
 * }</pre>
 */
public interface ViewReader extends AutoCloseable {
    /**
     * The newest complete revision, or nothing if the view has none after the wait. Throws the view's error if it has
     * failed without one, and VIEW_RETIRED if it is retired.
     */
    Optional<RelationalRevision> newest(Duration wait);

    /** As {@link #newest}, but the oldest that is left, for a consumer that wants every delta. */
    Optional<RelationalRevision> oldest(Duration wait);

    /** What follows a position. It waits rather than answer that it is pending. */
    Next next(Position after, Duration wait);

    @Override
    void close();
}
