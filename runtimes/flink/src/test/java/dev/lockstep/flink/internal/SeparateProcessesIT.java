package dev.lockstep.flink.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.internal.file.Disk;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The job jar on a job manager and two task managers in processes of their own, through Flink's command line. */
class SeparateProcessesIT {
    private static final Path BUILD = Path.of(System.getProperty("build.folder"));
    private static final String JAR = BUILD.resolve("lockstep-flink-job.jar").toString();

    /** The first group is what Flink's start scripts would work out. */
    private static final String SETTINGS = """
            taskmanager.cpu.cores: 1
            taskmanager.memory.task.heap.size: 512m
            taskmanager.memory.task.off-heap.size: 0m
            taskmanager.memory.framework.heap.size: 128m
            taskmanager.memory.framework.off-heap.size: 128m
            taskmanager.memory.network.min: 64m
            taskmanager.memory.network.max: 64m
            taskmanager.memory.managed.size: 256m
            taskmanager.memory.jvm-metaspace.size: 256m
            taskmanager.memory.jvm-overhead.min: 192m
            taskmanager.memory.jvm-overhead.max: 192m

            taskmanager.numberOfTaskSlots: 2
            taskmanager.host: 127.0.0.1
            taskmanager.bind-host: 127.0.0.1
            jobmanager.rpc.address: 127.0.0.1
            jobmanager.bind-host: 127.0.0.1
            jobmanager.rpc.port: %d
            rest.address: 127.0.0.1
            rest.bind-address: 127.0.0.1
            rest.port: %d
            heartbeat.interval: 1s
            io.tmp.dirs: %s
            state.backend.type: rocksdb
            execution.checkpointing.incremental: true
            execution.checkpointing.dir: file://%3$s/checkpoints
            execution.checkpointing.savepoint-dir: file://%3$s/savepoints
            """;

    @TempDir
    Path folder;

    private final List<Process> started = new ArrayList<>();
    private final Instalments story = new Instalments();

    @BeforeEach
    void configure() throws IOException {
        try (ServerSocket rpc = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
                ServerSocket rest = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            Files.writeString(
                    folder.resolve("config.yaml"), SETTINGS.formatted(rpc.getLocalPort(), rest.getLocalPort(), folder));
        }
    }

    @AfterEach
    void end() throws InterruptedException {
        for (Process process : started) {
            process.destroyForcibly().waitFor();
        }
    }

    @Test
    void theTopicsGetEachRevisionOnceThroughKillsAndARescale() throws Exception {
        start("org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint", "-c", folder.toString());
        Queue<Process> taskManagers = new ArrayDeque<>(List.of(startTaskManager(), startTaskManager()));
        story.sendHalfTheSnapshot();
        String job = submit("-p", "4");

        // Each kill comes while the job works on what has just been sent.
        for (int large = 0; large < 2; large++) {
            awaitRevision(story.sendIntoLargeTransaction(large));
            int next = story.sendIntoLargeTransaction(large + 1);
            taskManagers.remove().destroyForcibly().waitFor();
            taskManagers.add(startTaskManager());
            awaitRevision(next);
        }
        submit("-p", "2", "-s", flink("Path: (\\S+)", List.of("stop", job)));
        awaitRevision(story.sendTheRest());

        story.assertEachRevisionIsPublishedOnce();
    }

    @Test
    void theLocalCommandPublishesAllAndEnds() throws Exception {
        story.sendIntoLargeTransaction(0);
        story.sendTheRest();
        List<String> command = new ArrayList<>(List.of("../../bin/try-flink", "--until-idle"));
        command.addAll(jobArguments());

        assertThat(launch(command).waitFor()).as(this::lastOutput).isZero();
        assertThat(lastOutput()).contains("view fails_later failed at revision");
        story.assertEachRevisionIsPublishedOnce();

        assertThat(launch(command).waitFor()).as(this::lastOutput).isEqualTo(2);
        assertThat(lastOutput()).contains("SINK_REFUSED").doesNotContain("\tat ");
    }

    private void awaitRevision(int revision) {
        Cluster.patiently().until(() -> story.isPublished(revision));
    }

    private List<String> jobArguments() throws IOException {
        Path flow = Files.writeString(folder.resolve("flow.sql"), story.flow());
        return Stream.concat(
                        Stream.of(flow.toString(), "--source", story.source(), "--sink", story.sink()),
                        Topics.CONNECTOR.entrySet().stream().map(property -> "--debezium=" + property))
                .toList();
    }

    private String submit(String... options) throws Exception {
        return flink(
                "JobID (\\w+)",
                Stream.of(List.of("run", "-d"), List.of(options), List.of(JAR), jobArguments())
                        .flatMap(List::stream)
                        .toList());
    }

    /** Calls the {@code flink} command, and gives a part of its answer. */
    private String flink(String answer, List<String> arguments) throws Exception {
        Process client = start("org.apache.flink.client.cli.CliFrontend", arguments.toArray(String[]::new));
        assertThat(client.waitFor()).as(this::lastOutput).isZero();
        return Pattern.compile(answer)
                .matcher(lastOutput())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    private Process startTaskManager() throws IOException {
        return start("org.apache.flink.runtime.taskexecutor.TaskManagerRunner", "-c", folder.toString());
    }

    /** On Flink's class path alone, so that all of Lockstep must come from the jar. */
    private Process start(String main, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx640m",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                "-cp",
                Files.readString(BUILD.resolve("flink-classpath.txt")),
                main));
        command.addAll(List.of(arguments));
        return launch(command);
    }

    private Process launch(List<String> command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log(started.size()).toFile());
        builder.environment().put("FLINK_CONF_DIR", folder.toString());
        started.add(builder.start());
        return started.get(started.size() - 1);
    }

    private static Path log(int process) {
        return BUILD.resolve("process-" + process + ".log");
    }

    private String lastOutput() {
        Path log = log(started.size() - 1);
        return Disk.attempt(log, () -> Files.readString(log));
    }
}
