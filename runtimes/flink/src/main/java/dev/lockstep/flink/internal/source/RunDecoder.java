package dev.lockstep.flink.internal.source;

import dev.lockstep.debezium.json.internal.capture.BatchingWriter;
import dev.lockstep.debezium.json.internal.capture.EventCapture;
import dev.lockstep.flink.internal.exchange.Parcel;
import dev.lockstep.flink.internal.exchange.ParcelWriter;
import dev.lockstep.flink.internal.job.Initializer;
import dev.lockstep.flink.internal.job.JobSpec;
import dev.lockstep.flink.internal.job.RestartPolicy;
import dev.lockstep.flink.internal.job.StagedFlow;
import dev.lockstep.flink.internal.state.Shards;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Decodes whole runs, which the subtasks take in turns, and sends each event to the shard of its row. It has no state. */
public final class RunDecoder extends AbstractStreamOperator<byte[]> implements OneInputStreamOperator<byte[], byte[]> {
    private static final long serialVersionUID = 1;

    private final JobSpec job;
    private transient Shards shards;
    private transient ParcelWriter exchange;
    private transient EventRouter router;
    private transient @Nullable EventCapture capture;
    private transient @Nullable String decoderState;

    public RunDecoder(JobSpec job) {
        this.job = job;
    }

    @Override
    @Initializer
    public void open() {
        shards = Shards.of(getRuntimeContext().getTaskInfo());
        exchange = new ParcelWriter(shards, parcel -> Parcel.send(parcel, output));
        router = new EventRouter(job.staged(), exchange);
    }

    @Override
    public void processElement(StreamRecord<byte[]> element) {
        RestartPolicy.guard(() -> decode(new RawRun(element.getValue())));
    }

    private void decode(RawRun run) {
        if (capture == null || !run.decoderState().equals(decoderState)) {
            decoderState = run.decoderState();
            capture = new EventCapture(
                    BatchingWriter.immediate(router), run.decoderState(), job.connector(), JobSpec::notice);
        }
        exchange.begin(run.report());
        router.discard();
        for (RawRun.Event event = run.nextEvent(); event != null; event = run.nextEvent()) {
            router.expect(event);
            try {
                capture.change(event.value());
            } catch (LockstepException e) {
                throw e.with(Fact.FILE, event.topic() + "-" + event.partition() + " at offset " + event.offset());
            }
        }
        long version = run.report().first();
        for (byte[] commit : run.commits()) {
            exchange.toPublisher(StagedFlow.COMMITS, commit, version++, 1);
        }
        exchange.end(run.report(), 1, shards.subtasks());
    }
}
