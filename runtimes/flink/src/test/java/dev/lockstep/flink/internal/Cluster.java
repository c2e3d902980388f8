package dev.lockstep.flink.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.flink.internal.job.JobSpec;
import dev.lockstep.flink.internal.job.RestartPolicy;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.Disk;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CheckpointStatsSnapshot;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.awaitility.core.ConditionFactory;

/** The one MiniCluster of this JVM's tests: two task managers with two slots each. */
final class Cluster {
    private static final Path FOLDER = Path.of("target/flink-state").toAbsolutePath();
    private static final MiniCluster FLINK = start();
    private static int oldestTaskManager;

    private final JobID id;

    private Cluster(JobID id) {
        this.id = id;
    }

    private static MiniCluster start() {
        Disk.delete(FOLDER);
        MiniCluster flink = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(LocalCommand.onLoopback())
                .setNumTaskManagers(2)
                .setNumSlotsPerTaskManager(2)
                .build());
        try {
            flink.start();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
        return flink;
    }

    static ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(5)).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(50));
    }

    /** @param settings Flink's, as {@code name=value} */
    static Cluster submit(JobSpec job, int parallelism, String... settings) {
        Configuration configuration = new Configuration().set(CoreOptions.DEFAULT_PARALLELISM, parallelism);
        Stream.concat(
                        Stream.of(
                                "execution.checkpointing.dir=" + FOLDER.toUri(),
                                "execution.checkpointing.interval=300ms",
                                "execution.checkpointing.min-pause=100ms",
                                "restart-strategy.type=fixed-delay",
                                "restart-strategy.fixed-delay.attempts=100",
                                "restart-strategy.fixed-delay.delay=100ms"),
                        Stream.of(settings))
                .map(setting -> setting.split("=", 2))
                .forEach(setting -> configuration.setString(setting[0], setting[1]));
        StreamExecutionEnvironment flink = new StreamExecutionEnvironment(configuration);
        Topology.build(job, flink);
        return new Cluster(
                FLINK.submitJob(flink.getStreamGraph().getJobGraph()).join().getJobID());
    }

    /** The error that ends the job, if one does. */
    Optional<Throwable> awaitEnd() {
        return FLINK.requestJobResult(id)
                .orTimeout(10, TimeUnit.MINUTES)
                .join()
                .getSerializedThrowable()
                .map(failure -> failure.deserializeError(Cluster.class.getClassLoader()));
    }

    void awaitSuccess() {
        assertThat(awaitEnd().orElse(null)).doesNotThrowAnyException();
    }

    LockstepException awaitError() {
        Throwable failure = awaitEnd().orElseThrow();
        return RestartPolicy.causeOf(failure).orElseThrow(() -> new AssertionError(failure));
    }

    void awaitWhileRunning(Callable<Boolean> condition) {
        patiently().until(() -> {
            if (FLINK.getJobStatus(id).join().isGloballyTerminalState()) {
                throw new AssertionError("the job has ended", awaitEnd().orElse(null));
            }
            return condition.call();
        });
    }

    private CheckpointStatsSnapshot checkpoints() {
        return FLINK.getArchivedExecutionGraph(id).join().getCheckpointStatsSnapshot();
    }

    void awaitCheckpointOf(long bytes) {
        awaitWhileRunning(() -> Optional.ofNullable(checkpoints())
                .map(all -> all.getHistory().getLatestCompletedCheckpoint())
                .filter(latest -> latest.getStateSize() >= bytes)
                .isPresent());
    }

    long restores() {
        return checkpoints().getCounts().getNumberOfRestoredCheckpoints();
    }

    /** Replaces a task manager, which has tasks of any job at a parallelism above 2, and waits until the job is restored. */
    void loseTaskManager() throws Exception {
        long before = restores();
        FLINK.terminateTaskManager(oldestTaskManager++).join();
        FLINK.startTaskManager();
        awaitWhileRunning(() -> restores() > before);
    }

    /** Gives the setting that restores it. */
    String stopWithSavepoint() {
        return "execution.state-recovery.path="
                + FLINK.stopWithSavepoint(id, FOLDER.toUri().toString(), false, SavepointFormatType.CANONICAL)
                        .join();
    }
}
