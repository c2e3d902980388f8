package dev.lockstep.core.internal.control;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.spi.source.SourceMonitor;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** How a running engine's sources stand, by name, for another process. */
public record Health(Map<String, SourceMonitor.Reading> sources) {
    /** Gives nothing if no engine is running, or if it does not answer this user. */
    public static Optional<Health> of(Path folder) {
        try (Control engine = ControlClient.ifReachable(folder).orElse(null)) {
            return engine == null ? Optional.empty() : Optional.of(read(Request.unpack(engine.send(Request.HEALTH))));
        } catch (LockstepException e) {
            // The engine has just stopped, or is of a release that does not know the request.
            return Optional.empty();
        }
    }

    ByteSink write(ByteSink out) {
        return out.putList(sources.entrySet(), source -> {
            SourceMonitor.Reading reading = source.getValue();
            out.putString(source.getKey())
                    .putByte(reading.isUp() ? 1 : 0)
                    .putList(reading.lastContact().stream().toList(), time -> out.putSigned(time.toEpochMilli()))
                    .putOptionalString(reading.problem().orElse(null))
                    .putList(
                            reading.backlog().stream().toList(),
                            backlog -> out.putUnsigned(backlog.amount())
                                    .putString(backlog.unit().name()));
        });
    }

    private static Health read(ByteSource in) {
        return new Health(in.getMap(
                in::getString,
                () -> new SourceMonitor.Reading(
                        in.getByte() == 1,
                        in.getOptional(() -> Instant.ofEpochMilli(in.getSigned())),
                        Optional.ofNullable(in.getOptionalString()),
                        in.getOptional(() -> new SourceMonitor.Backlog(
                                in.getUnsigned(), SourceMonitor.Unit.valueOf(in.getString()))))));
    }
}
