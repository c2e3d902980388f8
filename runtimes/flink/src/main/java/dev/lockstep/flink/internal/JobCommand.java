package dev.lockstep.flink.internal;

import dev.lockstep.core.internal.input.Flows;
import dev.lockstep.core.internal.input.PropertyFiles;
import dev.lockstep.flink.internal.job.JobSpec;
import dev.lockstep.format.error.LockstepException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The main class of the job jar, which {@code flink run} calls. */
@Command(name = "lockstep-flink-job.jar", sortOptions = false)
public final class JobCommand {
    @Parameters(paramLabel = "FLOW.sql", description = "The flow, with a CREATE TABLE for each table.")
    Path flowFile = Path.of("");

    @Option(names = "--source", required = true, paramLabel = "URL", description = "kafka://host:port/topic-pattern")
    String source = "";

    @Option(names = "--sink", required = true, paramLabel = "URL", description = "kafka://host:port/topic-prefix")
    String sink = "";

    @Option(names = "--until-idle", description = "End once all that the topics held at the start is published.")
    boolean untilIdle;

    @Option(names = "--kafka-config", paramLabel = "FILE", description = "Kafka client properties, as for SASL or TLS.")
    @Nullable
    Path kafkaFile;

    @Option(
            names = "--debezium",
            paramLabel = "NAME=VALUE",
            description = "A property of the connector that writes the topics. It can be repeated.")
    Map<String, String> debezium = new LinkedHashMap<>();

    /** It may run inside the job manager, so it throws where a command would exit. */
    public static void main(String[] arguments) throws Exception {
        JobCommand command = new JobCommand();
        new CommandLine(command).parseArgs(arguments);
        try {
            command.run(StreamExecutionEnvironment.getExecutionEnvironment());
        } catch (LockstepException e) {
            throw new IllegalArgumentException(e.report(), e);
        }
    }

    void run(StreamExecutionEnvironment flink) throws Exception {
        Properties inFile = PropertyFiles.read(kafkaFile, "Kafka");
        Map<String, String> kafka =
                inFile.stringPropertyNames().stream().collect(Collectors.toMap(name -> name, inFile::getProperty));
        Topology.build(
                new JobSpec(
                        Flows.text(flowFile),
                        flowFile.toString(),
                        source,
                        kafka,
                        debezium,
                        untilIdle,
                        JobSpec.Destination.ofTopics(sink, kafka)),
                flink);
        flink.execute("Lockstep " + flowFile.getFileName());
    }
}
