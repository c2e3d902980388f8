package dev.lockstep.core.internal.control;

import dev.lockstep.core.status.Health;
import dev.lockstep.core.status.SinkHealth;
import dev.lockstep.core.status.SourceHealth;
import dev.lockstep.core.status.ViewOutcome;
import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.ErrorCodec;
import dev.lockstep.spi.source.SourceMonitor;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Packs the records with which an engine answers a {@link ControlRequest}. */
public final class AnswerCodec {
    private AnswerCodec() {}

    static String writeOutcomes(List<ViewOutcome> views) {
        ByteSink out = new ByteSink();
        return ControlRequest.pack(out.putList(views, view -> {
            out.putString(view.view())
                    .putString(view.state().name())
                    .putSigned(view.revision().orElse(-1));
            writeError(view.failure(), out);
            out.putOptionalString(view.delay().orElse(null));
        }));
    }

    public static List<ViewOutcome> readOutcomes(String answer) {
        ByteSource in = ControlRequest.unpack(answer);
        return in.getList(() -> new ViewOutcome(
                in.getString(),
                ViewState.valueOf(in.getString()),
                LongStream.of(in.getSigned()).filter(revision -> revision >= 0).findAny(),
                readError(in),
                Optional.ofNullable(in.getOptionalString())));
    }

    static String writeStatus(Health health) {
        ByteSink out = new ByteSink();
        writeHealth(health, out);
        return ControlRequest.pack(out);
    }

    static Health readStatus(String answer) {
        return readHealth(ControlRequest.unpack(answer));
    }

    private static void writeHealth(Health health, ByteSink out) {
        Stream.of(health.isLive(), health.hasStarted(), health.isReady()).forEach(flag -> writeFlag(flag, out));
        writeMap(health.sources(), out, source -> {
            writeFlag(source.isUp(), out);
            writeTime(source.lastContact(), out);
            out.putOptionalString(source.problem().orElse(null))
                    .putList(
                            source.backlog().stream().toList(),
                            backlog -> out.putUnsigned(backlog.amount())
                                    .putString(backlog.unit().name()));
        });
        writeMap(health.sinks(), out, sink -> {
            writeFlag(sink.isUp(), out);
            writeTime(sink.lastContact(), out);
            writeError(sink.problem(), out);
            writeMap(sink.failedViews(), out, error -> ErrorCodec.write(error, out));
        });
        writeMap(health.failedListeners(), out, out::putString);
    }

    private static Health readHealth(ByteSource in) {
        return new Health(
                readFlag(in),
                readFlag(in),
                readFlag(in),
                in.getMap(
                        in::getString,
                        () -> new SourceHealth(
                                readFlag(in),
                                readTime(in),
                                Optional.ofNullable(in.getOptionalString()),
                                in.getOptional(() -> new SourceMonitor.Backlog(
                                        in.getUnsigned(), SourceMonitor.Unit.valueOf(in.getString()))))),
                in.getMap(
                        in::getString,
                        () -> new SinkHealth(
                                readFlag(in),
                                readTime(in),
                                readError(in),
                                in.getMap(in::getString, () -> ErrorCodec.read(in)))),
                in.getMap(in::getString, in::getString));
    }

    private static <V> void writeMap(Map<String, V> map, ByteSink out, Consumer<V> writeValue) {
        out.putList(map.entrySet(), entry -> {
            out.putString(entry.getKey());
            writeValue.accept(entry.getValue());
        });
    }

    private static void writeFlag(boolean flag, ByteSink out) {
        out.putByte(flag ? 1 : 0);
    }

    private static boolean readFlag(ByteSource in) {
        return in.getByte() == 1;
    }

    private static void writeTime(Optional<Instant> time, ByteSink out) {
        out.putList(time.stream().toList(), present -> out.putSigned(present.toEpochMilli()));
    }

    private static Optional<Instant> readTime(ByteSource in) {
        return in.getOptional(() -> Instant.ofEpochMilli(in.getSigned()));
    }

    private static void writeError(Optional<LockstepException> error, ByteSink out) {
        out.putList(error.stream().toList(), present -> ErrorCodec.write(present, out));
    }

    private static Optional<LockstepException> readError(ByteSource in) {
        return in.getOptional(() -> ErrorCodec.read(in));
    }
}
