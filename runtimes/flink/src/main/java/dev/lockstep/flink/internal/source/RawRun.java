package dev.lockstep.flink.internal.source;

import dev.lockstep.flink.internal.exchange.EndOfRun;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A run as it leaves the source: its report, what the records have shown of their connector, its commits and its records. */
public final class RawRun {
    /**
     * A record, not yet decoded.
     *
     * @param followsDelete whether its table's event before, in the same transaction, was a delete
     */
    @SuppressWarnings("ArrayRecordComponent") // The value is never modified, and events are not compared.
    public record Event(
            long version,
            boolean followsDelete,
            boolean isBinlog,
            String topic,
            int partition,
            long offset,
            byte[] value) {
        void write(ByteSink out) {
            out.putUnsigned(version)
                    .putByte(followsDelete ? 1 : 0)
                    .putByte(isBinlog ? 1 : 0)
                    .putString(topic);
            out.putUnsigned(partition).putUnsigned(offset).putBytes(value);
        }

        static Event read(ByteSource in) {
            return new Event(
                    in.getUnsigned(),
                    in.getByte() == 1,
                    in.getByte() == 1,
                    in.getString(),
                    in.getCount(),
                    in.getUnsigned(),
                    in.getBytes());
        }
    }

    private final EndOfRun report;
    private final String decoderState;
    private final List<byte[]> commits;
    private final ByteSource events;

    public RawRun(byte[] bytes) {
        events = new ByteSource(bytes);
        report = EndOfRun.read(events);
        decoderState = events.getString();
        commits = events.getList(events::getBytes);
    }

    /** @param events as each has written itself */
    static byte[] encode(EndOfRun report, String decoderState, List<Commit> commits, ByteSink events) {
        ByteSink head = report.write(new ByteSink()).putString(decoderState);
        head.putList(commits, commit -> head.putBytes(commit.encode()));
        byte[] run = Arrays.copyOf(head.array(), head.size() + events.size());
        System.arraycopy(events.array(), 0, run, head.size(), events.size());
        return run;
    }

    public EndOfRun report() {
        return report;
    }

    String decoderState() {
        return decoderState;
    }

    /** The encoded commits of the run's versions, in order. */
    public List<byte[]> commits() {
        return commits;
    }

    @Nullable
    public Event nextEvent() {
        return events.hasRemaining() ? Event.read(events) : null;
    }
}
