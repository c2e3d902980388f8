package dev.lockstep.core.query;

import dev.lockstep.format.error.ErrorCode;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;

/**
 * Chooses a revision of a view, by default the newest.
 *
 * <pre>{@code
 * RowsRequest seventh = RowsRequest.of("revenue").atRevision(7);
 * }</pre>
 *
 * @param view the view's name
 * @param identity an identity from before a rebuild, which {@link dev.lockstep.core.status.ViewStatus#formers} lists
 * @param revision the revision's number
 * @param time the source's time at which the revision was the newest
 */
public record RowsRequest(String view, Optional<UUID> identity, OptionalLong revision, Optional<Instant> time) {
    public RowsRequest {
        if (revision.isPresent() && time.isPresent()) {
            throw ErrorCode.BAD_ARGUMENT.error("give either a revision or a time");
        }
    }

    /** The newest revision of a view. */
    public static RowsRequest of(String view) {
        return new RowsRequest(view, Optional.empty(), OptionalLong.empty(), Optional.empty());
    }

    /** Chooses a revision by its number. */
    public RowsRequest atRevision(long number) {
        return new RowsRequest(view, identity, OptionalLong.of(number), time);
    }

    /** Chooses the revision that was the newest at a time of the source's clock, even if the view was rebuilt since. */
    public RowsRequest asOf(Instant sourceTime) {
        return new RowsRequest(view, identity, revision, Optional.of(sourceTime));
    }
}
