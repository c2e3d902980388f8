package dev.lockstep.flink.internal;

import dev.lockstep.flink.internal.job.RestartPolicy;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.LockstepException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.client.JobExecutionException;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.FileUtils;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code bin/try-flink}: the job on a MiniCluster in this process. */
@Command(name = "try-flink", sortOptions = false, description = "Runs a flow on a local Flink MiniCluster.")
public final class LocalCommand implements Callable<Integer> {
    @Mixin
    JobCommand job = new JobCommand();

    @Option(names = "-D", paramLabel = "NAME=VALUE", description = "A Flink setting, such as parallelism.default=4.")
    Map<String, String> settings = new LinkedHashMap<>();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Prints this help.")
    boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new LocalCommand()).execute(arguments));
    }

    /** A cluster that no other machine can reach. */
    public static Configuration onLoopback() {
        String loopback = "127.0.0.1";
        return new Configuration()
                .set(JobManagerOptions.BIND_HOST, loopback)
                .set(TaskManagerOptions.BIND_HOST, loopback)
                .set(RestOptions.BIND_ADDRESS, loopback)
                .set(RestOptions.BIND_PORT, "0");
    }

    @Override
    public Integer call() throws Exception {
        Path checkpoints = Files.createTempDirectory("lockstep-flink");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> FileUtils.deleteDirectoryQuietly(checkpoints.toFile())));
        Configuration configuration = onLoopback()
                .set(CoreOptions.DEFAULT_PARALLELISM, 2)
                .set(
                        CheckpointingOptions.CHECKPOINTS_DIRECTORY,
                        checkpoints.toUri().toString())
                .set(RestartStrategyOptions.RESTART_STRATEGY, "none");
        settings.forEach(configuration::setString);
        try {
            job.run(StreamExecutionEnvironment.createLocalEnvironment(configuration));
            return 0;
        } catch (LockstepException | JobExecutionException e) {
            LockstepException error = RestartPolicy.causeOf(e)
                    .filter(cause -> cause.code().errorClass() != ErrorClass.BUG)
                    .orElseThrow(() -> e);
            System.err.println(error.report());
            return error.code().errorClass().exitStatus();
        }
    }
}
