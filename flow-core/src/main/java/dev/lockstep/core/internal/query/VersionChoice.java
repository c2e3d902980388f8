package dev.lockstep.core.internal.query;

import dev.lockstep.core.query.QueryRequest;
import dev.lockstep.format.error.ErrorCode;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The version that a caller asks for: by its number, by the source's clock, or else the latest. */
public record VersionChoice(Optional<Long> version, Optional<Instant> time) {
    public static final VersionChoice LATEST = new VersionChoice(Optional.empty(), Optional.empty());

    public VersionChoice {
        if (version.isPresent() && time.isPresent()) {
            throw ErrorCode.BAD_ARGUMENT.error("give either a version or a time");
        }
    }

    public static VersionChoice of(@Nullable Long version, @Nullable String time) {
        return new VersionChoice(
                Optional.ofNullable(version), Optional.ofNullable(time).map(QueryRequest::parseTime));
    }
}
