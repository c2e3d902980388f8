package dev.lockstep.core.internal.query;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.TextForm;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The version that a caller asks for: by its number, by the source's clock, or else the latest. */
public record When(Optional<Long> version, Optional<Instant> time) {
    public static final When LATEST = new When(Optional.empty(), Optional.empty());

    public When {
        if (version.isPresent() && time.isPresent()) {
            throw ErrorCode.BAD_ARGUMENT.error("give either a version or a time");
        }
    }

    public static When of(@Nullable Long version, @Nullable String time) {
        return new When(Optional.ofNullable(version), Optional.ofNullable(time).map(When::timeOf));
    }

    /** Without a zone it is UTC. */
    public static Instant timeOf(String text) {
        try {
            return Instant.EPOCH.plus((Long) TextForm.parse(Kind.TIMESTAMPTZ, text), ChronoUnit.MICROS);
        } catch (LockstepException e) {
            throw ErrorCode.BAD_ARGUMENT.error("--as-of takes a time such as 2026-03-01T12:00:00Z, not '" + text + "'");
        }
    }
}
