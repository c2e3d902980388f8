package dev.lockstep.flink.internal.exchange;

import dev.lockstep.flink.internal.job.Initializer;
import dev.lockstep.flink.internal.job.RestartPolicy;
import dev.lockstep.flink.internal.state.KeyedMap;
import dev.lockstep.flink.internal.state.ShardedMap;
import dev.lockstep.flink.internal.state.Shards;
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
public abstract class RunOperator extends AbstractStreamOperator<byte[]>
        implements OneInputStreamOperator<byte[], byte[]> {
    private static final long serialVersionUID = 1;
    private static final long INBOX_BYTES = 16 << 20;

    private transient Shards shards;
    private transient Path scratch;
    private transient Inbox inbox;
    private transient ShardedMap progress;
    private transient volatile @Nullable EndOfRun finished;

    /** Whether this subtask takes a port's rows. It passes the others on. */
    protected abstract boolean takes(int port);

    protected abstract void process(Inbox.Run run);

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
        finished = stored == null ? null : EndOfRun.read(new ByteSource(stored));
        Gauge<Long> completeThrough =
                () -> Optional.ofNullable(finished).map(EndOfRun::through).orElse(0L);
        getMetricGroup().gauge("completeThrough", completeThrough);
    }

    protected final Shards shards() {
        return shards;
    }

    protected final Path scratch() {
        return scratch;
    }

    protected final KeyedMap map(String name) {
        return new KeyedMap(name, getRuntimeContext(), shards::owns, shard -> setCurrentKey(Shards.flinkKey(shard)));
    }

    protected final void emit(byte[] parcel) {
        Parcel.send(parcel, output);
    }

    @Override
    public final void processElement(StreamRecord<byte[]> element) {
        RestartPolicy.guard(() -> receive(element.getValue()));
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
            EndOfRun last = finished;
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
            throw RestartPolicy.of(ErrorCode.INTERNAL.error(
                    "a checkpoint falls within a run, as if only a part of the job's state had been restored"));
        }
        EndOfRun last = finished;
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
