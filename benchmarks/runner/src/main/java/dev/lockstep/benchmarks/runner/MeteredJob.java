package dev.lockstep.benchmarks.runner;

import static java.util.Objects.requireNonNull;

import dev.lockstep.flink.internal.LocalCommand;
import dev.lockstep.flink.internal.Topology;
import dev.lockstep.flink.internal.job.JobSpec;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.runtime.checkpoint.AbstractCheckpointStats;
import org.apache.flink.runtime.checkpoint.SubtaskStateStats;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Takes a flow file, a source, a sink, whether to end when idle, and Flink's settings. At the end it writes {@code subtasks.txt}
 * beside the flow: for each subtask its operator, its threads' CPU nanoseconds, and its most bytes in a recent checkpoint.
 */
public final class MeteredJob {
    private static final long SAMPLE_MILLIS = 100;

    /** The threads that work for a serial stage beside its task's own. */
    private static final Map<String, String> HELPERS =
            Map.of("assemble", "lockstep-assemble", "publish", "kafka-producer-network-thread");

    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    private final Map<String, Long> nanosByThread = new HashMap<>();

    private MeteredJob() {}

    public static void main(String[] arguments) throws Exception {
        Path flow = Path.of(arguments[0]).toAbsolutePath();
        Configuration settings = LocalCommand.onLoopback()
                .set(
                        CheckpointingOptions.CHECKPOINTS_DIRECTORY,
                        flow.resolveSibling("checkpoints").toUri().toString())
                .set(RestartStrategyOptions.RESTART_STRATEGY, "none");
        Stream.of(arguments)
                .skip(4)
                .map(setting -> setting.split("=", 2))
                .forEach(setting -> settings.setString(setting[0], setting[1]));
        StreamExecutionEnvironment environment = new StreamExecutionEnvironment(settings);
        Topology.build(
                new JobSpec(
                        Files.readString(flow),
                        flow.toString(),
                        arguments[1],
                        Map.of(),
                        Map.of("skipped.operations", "none"),
                        Boolean.parseBoolean(arguments[3]),
                        JobSpec.Destination.ofTopics(arguments[2], Map.of())),
                environment);
        try (MiniCluster flink = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setNumSlotsPerTaskManager(environment.getParallelism())
                .build())) {
            flink.start();
            Files.write(
                    flow.resolveSibling("subtasks.txt"),
                    new MeteredJob().run(flink, environment.getStreamGraph().getJobGraph()));
        }
    }

    private List<String> run(MiniCluster flink, JobGraph job) throws Exception {
        JobID id = flink.submitJob(job).get().getJobID();
        CompletableFuture<JobResult> result = flink.requestJobResult(id);
        // A thread's time is gone with the thread.
        while (!result.isDone()) {
            for (ThreadInfo thread : threads.getThreadInfo(threads.getAllThreadIds())) {
                if (thread != null) {
                    nanosByThread.merge(
                            thread.getThreadName(), threads.getThreadCpuTime(thread.getThreadId()), Math::max);
                }
            }
            Thread.sleep(SAMPLE_MILLIS);
        }
        result.get().toJobExecutionResult(MeteredJob.class.getClassLoader());
        // The very last may have come after some tasks had ended.
        List<AbstractCheckpointStats> checkpoints = requireNonNull(
                        flink.getArchivedExecutionGraph(id).get().getCheckpointStatsSnapshot())
                .getHistory()
                .getCheckpoints();
        List<String> lines = new ArrayList<>();
        for (JobVertex vertex : job.getVerticesSortedTopologicallyFromSources()) {
            String operator = vertex.getName().replace("Source: ", "");
            for (int subtask = 0; subtask < vertex.getParallelism(); subtask++) {
                String task = vertex.getName() + " (" + (subtask + 1) + "/";
                lines.add(operator + "\t" + nanosOf(task, HELPERS.getOrDefault(operator, task)) + "\t"
                        + stateOf(vertex, subtask, checkpoints));
            }
        }
        return lines;
    }

    private static long stateOf(JobVertex vertex, int subtask, List<AbstractCheckpointStats> checkpoints) {
        return checkpoints.stream()
                .flatMap(checkpoint -> Stream.ofNullable(checkpoint.getTaskStateStats(vertex.getID())))
                .flatMap(operator -> Stream.ofNullable(operator.getSubtaskStats()[subtask]))
                .mapToLong(SubtaskStateStats::getStateSize)
                .max()
                .orElse(0);
    }

    private long nanosOf(String task, String helper) {
        return nanosByThread.entrySet().stream()
                .filter(thread ->
                        thread.getKey().startsWith(task) || thread.getKey().startsWith(helper))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }
}
