package dev.lockstep.testing.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * A private Kafka broker on a free loopback port, as a child process with this JVM's classpath. It is stopped and deleted
 * when it is closed or the JVM exits.
 *
 * <pre>{@code
 * ScratchKafka kafka = ScratchKafka.shared();
 * kafka.createTopic("orders", 3);
 * String url = "kafka://" + kafka.bootstrap() + "/orders";
 * }</pre>
 */
public final class ScratchKafka implements AutoCloseable {
    private static final String DEFAULT_SETTINGS = """
            process.roles=broker,controller
            node.id=1
            controller.quorum.voters=1@127.0.0.1:%2$s
            controller.listener.names=CONTROLLER
            listeners=PLAINTEXT://127.0.0.1:%1$s,CONTROLLER://127.0.0.1:%2$s
            advertised.listeners=PLAINTEXT://127.0.0.1:%1$s
            log.dirs=%3$s
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=1
            group.initial.rebalance.delay.ms=0
            log.cleaner.dedupe.buffer.size=4194304
            log.index.size.max.bytes=65536
            broker.heartbeat.interval.ms=500
            broker.session.timeout.ms=3000
            """;

    private static @Nullable ScratchKafka shared;

    private final Path folder;
    private final int port;
    private final int controllerPort;
    private final Uuid cluster;
    private final Map<String, String> login;
    private volatile @Nullable Process broker;

    private ScratchKafka(Map<String, String> overrides, Map<String, String> login, Uuid cluster) throws IOException {
        this.login = login;
        this.cluster = cluster;
        folder = Files.createTempDirectory("scratch-kafka");
        StringBuilder settings = new StringBuilder();
        try (ServerSocket clients = freePort();
                ServerSocket controller = freePort()) {
            port = clients.getLocalPort();
            controllerPort = controller.getLocalPort();
            settings.append(DEFAULT_SETTINGS.formatted(port, controllerPort, folder.resolve("data")));
        }
        if ("broker".equals(overrides.get("process.roles"))) {
            settings.append("listeners=PLAINTEXT://127.0.0.1:" + port + "\n");
        }
        new TreeMap<>(overrides).forEach((name, value) -> settings.append(name + "=" + value + "\n"));
        Files.writeString(settingsFile(), settings);
    }

    /** The one broker that this JVM's tests share. Leave it open. */
    public static synchronized ScratchKafka shared() {
        if (shared == null) {
            shared = start(Map.of());
        }
        return shared;
    }

    /** A broker of the caller's own, with these lines of server.properties in place of the defaults. */
    public static ScratchKafka start(Map<String, String> settings) {
        return start(settings, Map.of());
    }

    /** A broker of the caller's own that admits the {@link #plainLogin} with this password, and any SCRAM user that is added. */
    public static ScratchKafka startWithPassword(String password) {
        return start(
                Map.of(
                        "listener.security.protocol.map", "PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT",
                        "inter.broker.listener.name", "PLAINTEXT",
                        "sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-256",
                        "listener.name.plaintext.scram-sha-256.sasl.jaas.config",
                                "org.apache.kafka.common.security.scram.ScramLoginModule required;",
                        "sasl.mechanism.inter.broker.protocol", "PLAIN",
                        "listener.name.plaintext.plain.sasl.jaas.config",
                                jaas(password) + " user_ann=\"" + password + "\";"),
                plainLogin(password));
    }

    /** The client properties of SASL/PLAIN. */
    public static Map<String, String> plainLogin(String password) {
        return Map.of(
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "PLAIN",
                "sasl.jaas.config",
                jaas(password) + ";");
    }

    private static String jaas(String password) {
        return "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"ann\" password=\""
                + password + "\"";
    }

    private static ScratchKafka start(Map<String, String> settings, Map<String, String> login) {
        return start(settings, login, Uuid.randomUuid());
    }

    /** Another broker of this one's cluster, for the caller to close. Its id is above 1. */
    public ScratchKafka addBroker(int id) {
        return start(
                Map.of(
                        "process.roles",
                        "broker",
                        "node.id",
                        Integer.toString(id),
                        "controller.quorum.voters",
                        "1@127.0.0.1:" + controllerPort),
                login,
                cluster);
    }

    private static ScratchKafka start(Map<String, String> settings, Map<String, String> login, Uuid cluster) {
        try {
            ScratchKafka kafka = new ScratchKafka(settings, login, cluster);
            Runtime.getRuntime().addShutdownHook(new Thread(kafka::close, "scratch-kafka-stop"));
            kafka.format();
            kafka.restart();
            return kafka;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Its host and port. */
    public String bootstrap() {
        return "127.0.0.1:" + port;
    }

    /** What a client needs to reach it, in a map that the caller may add to. */
    public Map<String, Object> clientSettings() {
        Map<String, Object> settings = new HashMap<>(login);
        settings.putAll(Map.of("bootstrap.servers", bootstrap(), "reconnect.backoff.max.ms", "100"));
        return settings;
    }

    /** A client that the caller closes. */
    public Admin admin() {
        return Admin.create(clientSettings());
    }

    public void createTopic(String name, int partitions) {
        createTopic(name, partitions, Map.of());
    }

    public void createTopic(String name, int partitions, Map<String, String> settings) {
        try (Admin admin = admin()) {
            NewTopic topic = new NewTopic(name, partitions, (short) 1).configs(settings);
            admin.createTopics(List.of(topic))
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        }
    }

    /** Ends the broker as {@code kill -9} does, if it runs. */
    public void kill() {
        Process running = broker;
        if (running != null) {
            running.destroyForcibly().onExit().join();
        }
    }

    /** Kills the broker if it runs, and returns once it serves the same data on the same port. */
    public void restart() {
        kill();
        broker = launch("kafka.Kafka", settingsFile().toString());
        try (Admin admin = admin()) {
            // The broker answers a little before its controller lists it.
            while (admin.describeCluster()
                    .nodes()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join()
                    .isEmpty()) {
                Thread.onSpinWait();
            }
        } catch (RuntimeException e) {
            throw new IllegalStateException("the broker did not start: " + output(), e);
        }
    }

    @Override
    public synchronized void close() {
        kill();
        if (Files.exists(folder)) {
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.deleteIfExists(file);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private void format() {
        Process tool = launch(
                "kafka.tools.StorageTool",
                "format",
                "--cluster-id=" + cluster,
                "-c",
                settingsFile().toString());
        if (tool.onExit().join().exitValue() != 0) {
            throw new IllegalStateException("the broker's folder was not formatted: " + output());
        }
    }

    private Process launch(String... mainAndArguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx320m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1"));
        command.addAll(List.of(mainAndArguments));
        ProcessBuilder process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(folder.resolve("output").toFile()));
        process.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        try {
            return process.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path settingsFile() {
        return folder.resolve("server.properties");
    }

    private String output() {
        try {
            return Files.readString(folder.resolve("output"), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static ServerSocket freePort() throws IOException {
        return new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    }
}
