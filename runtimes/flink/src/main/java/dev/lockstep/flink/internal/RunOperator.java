package dev.lockstep.flink.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * A subtask that takes runs whole and in order, once all its senders have reported them.
 *
 * <p>State: the last report that it has finished, under each of its shards, so that it survives recovery and rescaling.
 */
abstract class RunOperator extends AbstractStreamOperator<byte[]> implements OneInputStreamOperator<byte[], byte[]> {
    private static final long serialVersionUID = 1;
    private static final long INBOX_BYTES = 16 << 20;

    private transient Shards shards;
    private transient Path scratch;
    private transient Inbox inbox;
    private transient ShardedMap progress;
    private transient volatile @Nullable Report finished;

    /** Whether this subtask takes a port's rows. It passes the others on. */
    abstract boolean takes(int port);

    abstract void process(Inbox.Run run);

    @Override
    @Initializer
    public void open() throws Exception {
        shards = Shards.of(getRuntimeContext().getTaskInfo());
        scratch = Files.createTempDirectory(
                getRuntimeContext()
                        .getTaskManagerRuntimeInfo()
                        .getTmpWorkingDirectory()
                        .toPath(),
                "lockstep");
        inbox = new Inbox(scratch, INBOX_BYTES);
        progress = map("progress");
        byte[] stored = progress.get(shards.owned().get(0), ShardedMap.NO_KEY);
        finished = stored == null ? null : Report.read(new ByteSource(stored));
        Gauge<Long> completeThrough =
                () -> Optional.ofNullable(finished).map(Report::through).orElse(0L);
        getMetricGroup().gauge("completeThrough", completeThrough);
    }

    final Shards shards() {
        return shards;
    }

    final Path scratch() {
        return scratch;
    }

    final KeyedMap map(String name) {
        return new KeyedMap(name, getRuntimeContext(), shards::owns, shard -> setCurrentKey(Shards.flinkKey(shard)));
    }

    final void emit(byte[] parcel) {
        Parcel.send(parcel, output);
    }

    @Override
    public final void processElement(StreamRecord<byte[]> element) {
        Stops.guard(() -> receive(element.getValue()));
    }

    private void receive(byte[] bytes) {
        Parcel parcel = Parcel.read(bytes);
        if (parcel instanceof Parcel.Reported reported) {
            if (reported.receivers() != shards.subtasks()) {
                throw ErrorCode.BAD_ARGUMENT.error("decode, tables and all layers must have the same parallelism");
            }
            inbox.add(reported);
            processReportedRuns();
        } else if (parcel instanceof Parcel.Rows rows && takes(rows.port())) {
            inbox.add(rows, bytes);
        } else {
            emit(bytes);
        }
    }

    private void processReportedRuns() {
        while (true) {
            Report last = finished;
            try (Inbox.Run run = inbox.take(last == null ? 0 : last.run() + 1)) {
                if (run == null) {
                    return;
                }
                process(run);
                finished = run.report();
            }
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        super.snapshotState(context);
        if (!inbox.isEmpty()) {
            throw Stops.of(ErrorCode.INTERNAL.error(
                    "a checkpoint falls within a run, as if only a part of the job's state had been restored"));
        }
        Report last = finished;
        if (last != null) {
            byte[] stored = last.write(new ByteSink()).take();
            shards.owned().forEach(shard -> progress.put(shard, ShardedMap.NO_KEY, stored));
        }
    }

    @Override
    public void close() throws Exception {
        super.close();
        if (inbox != null) {
            inbox.close();
            Disk.delete(scratch);
        }
    }
}
