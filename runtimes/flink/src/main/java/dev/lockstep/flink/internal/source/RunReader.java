package dev.lockstep.flink.internal.source;

import dev.lockstep.flink.internal.job.JobSpec;
import dev.lockstep.flink.internal.job.RestartPolicy;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.kafka.source.internal.DebeziumTopics;
import dev.lockstep.spi.internal.source.SourceRunner;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Follows the topics on a thread of its own, since that blocks and a task's thread must not. */
final class RunReader implements SourceReader<byte[], SourceProgress> {
    private static final int WAITING_RUNS = 4;

    private final JobSpec job;
    private final DebeziumTopics topics;
    private final BlockingQueue<RunAssembler.Step> steps = new ArrayBlockingQueue<>(WAITING_RUNS);

    private final String fingerprint;
    private SourceProgress emitted;
    private @Nullable Thread follower;
    private volatile @Nullable Throwable failure;
    private volatile CompletableFuture<Void> news = new CompletableFuture<>();
    private volatile boolean hasEnded;
    private volatile boolean isClosed;

    RunReader(JobSpec job) {
        this.job = job;
        this.topics = job.topics();
        this.fingerprint = job.staged().fingerprint();
        this.emitted = SourceProgress.start(fingerprint);
    }

    /** Flink restores the source's progress before it starts the reader. */
    @Override
    public void addSplits(List<SourceProgress> restored) {
        if (follower != null) {
            throw new IllegalStateException("the progress has come after the start");
        }
        emitted = restored.get(0);
        if (!emitted.flow().equals(fingerprint)) {
            throw RestartPolicy.of(ErrorCode.VIEW_CHANGED.error(
                    "the restored state is of another flow, or of another release's plan for it; start a new job without"
                            + " state, and with another sink prefix"));
        }
    }

    @Override
    public void start() {
        RunAssembler assembler = new RunAssembler(job.staged(), emitted, this::handOver);
        follower = new Thread(() -> follow(assembler), "lockstep-assemble");
        follower.start();
    }

    private void follow(RunAssembler assembler) {
        try {
            RestartPolicy.guard(() -> SourceRunner.run(topics.relayedBy(assembler::relay), assembler, job.untilIdle()));
        } catch (RuntimeException | Error e) {
            failure = e;
        } finally {
            hasEnded = true;
            announce();
        }
    }

    private void handOver(RunAssembler.Step step) {
        try {
            if (!isClosed) {
                steps.put(step);
                announce();
            }
        } catch (InterruptedException e) {
            throw new CancellationException();
        }
    }

    private void announce() {
        CompletableFuture<Void> awaited = news;
        news = new CompletableFuture<>();
        awaited.complete(null);
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        CompletableFuture<Void> next = news;
        return hasEnded || !steps.isEmpty() ? CompletableFuture.completedFuture(null) : next;
    }

    @Override
    public InputStatus pollNext(ReaderOutput<byte[]> output) {
        boolean hadEnded = hasEnded;
        RunAssembler.Step step = steps.poll();
        if (step != null) {
            Optional.ofNullable(step.run()).ifPresent(output::collect);
            emitted = step.after();
            return InputStatus.MORE_AVAILABLE;
        } else if (hadEnded && failure != null) {
            ExceptionUtils.rethrow(failure);
        }
        return hadEnded ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
    }

    @Override
    public List<SourceProgress> snapshotState(long checkpoint) {
        return List.of(emitted);
    }

    @Override
    public void notifyNoMoreSplits() {}

    @Override
    public void close() throws InterruptedException {
        isClosed = true;
        topics.stop();
        steps.clear();
        if (follower != null) {
            follower.join();
        }
    }
}
