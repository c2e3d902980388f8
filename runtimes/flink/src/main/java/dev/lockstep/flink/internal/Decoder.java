package dev.lockstep.flink.internal;

import dev.lockstep.debezium.json.internal.capture.BatchingWriter;
import dev.lockstep.debezium.json.internal.capture.EventCapture;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Decodes whole runs, which the subtasks take in turns, and sends each event to the shard of its row. It has no state. */
final class Decoder extends AbstractStreamOperator<byte[]> implements OneInputStreamOperator<byte[], byte[]> {
    private static final long serialVersionUID = 1;

    private final Job job;
    private transient Shards shards;
    private transient Exchange exchange;
    private transient EventRouter router;
    private transient @Nullable EventCapture capture;
    private transient @Nullable String decoderState;

    Decoder(Job job) {
        this.job = job;
    }

    @Override
    @Initializer
    public void open() {
        shards = Shards.of(getRuntimeContext().getTaskInfo());
        exchange = new Exchange(shards, parcel -> Parcel.send(parcel, output));
        router = new EventRouter(job.staged(), exchange);
    }

    @Override
    public void processElement(StreamRecord<byte[]> element) {
        Stops.guard(() -> decode(new RawRun(element.getValue())));
    }

    private void decode(RawRun run) {
        if (capture == null || !run.decoderState().equals(decoderState)) {
            decoderState = run.decoderState();
            capture = new EventCapture(
                    BatchingWriter.immediate(router), run.decoderState(), job.connector(), Job::notice);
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
