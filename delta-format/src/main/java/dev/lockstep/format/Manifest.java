package dev.lockstep.format;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Identifies a revision, and gives the source transaction that it came from, its row count and its digests. */
public interface Manifest {
    String view();

    /** Changes when the view is rebuilt, which starts its revisions at 0 again. */
    UUID identity();

    long revision();

    /** The place in the store's log, which is the same for all views at one transaction. */
    long version();

    /** The name of the source that made this version. */
    String source();

    /** That source's own id of the transaction. It is absent for a snapshot, and where the source gives none. */
    Optional<String> transaction();

    /** Present if this revision mends the view. Versions can then lie between it and the one before. */
    default Optional<Repair> repair() {
        return Optional.empty();
    }

    /** When the source committed. */
    Instant time();

    /** Each source's position, by its name. A position's form is its source's own. */
    Map<String, String> sources();

    long rows();

    /** The sum of the hashes of all rows, in 32 hexadecimal digits. */
    String digest();

    /** A hash of every delta so far, in 32 hexadecimal digits. */
    String chain();

    /** What to save with the effects of this revision, in order to go on after it. */
    Position position();
}
