package dev.lockstep.core.query;

import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;

/**
 * Chooses a stretch of a view's history. By default it starts with the oldest revision left, whose rows come as insertions,
 * and ends with the newest.
 *
 * <pre>{@code
 * DeltasRequest fromNowOn = DeltasRequest.of("revenue").startingAfter(41).following();
 * }</pre>
 *
 * @param view the view's name
 * @param identity the identity whose history it is, which may be one from before a rebuild
 * @param after the revision after which to start
 * @param follows whether to go on as revisions are published, and to wait for a view that is not there yet
 */
public record DeltasRequest(String view, Optional<UUID> identity, OptionalLong after, boolean follows) {
    /** All of a view's history that is left. */
    public static DeltasRequest of(String view) {
        return new DeltasRequest(view, Optional.empty(), OptionalLong.empty(), false);
    }

    /** Starts with the delta that follows a revision. */
    public DeltasRequest startingAfter(long revision) {
        return new DeltasRequest(view, identity, OptionalLong.of(revision), follows);
    }

    /** Goes on until the client is stopped, or the view fails, is rebuilt or is retired. */
    public DeltasRequest following() {
        return new DeltasRequest(view, identity, after, true);
    }
}
