package dev.lockstep.system.events;

import static dev.lockstep.system.crash.Victim.BROKER;
import static dev.lockstep.system.crash.Victim.ENGINE;
import static dev.lockstep.system.crash.Victim.WORKER;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.system.crash.Victim;
import dev.lockstep.testing.kafka.ScratchKafka;
import java.io.IOException;
import java.io.Writer;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Debezium in a real Kafka Connect worker under pgbench, while the engine, the worker and the broker are killed. */
class KafkaSourceConnectTest {
    /** The build of kafka-source writes it. */
    private static final Path WORKER_CLASS_PATH = Path.of("../../connectors/sources/kafka/target/connect.classpath");

    @TempDir
    Path folder;

    private final Random random = new Random(Victim.SEED);
    private final List<Process> started = new ArrayList<>();
    private final ScratchKafka kafka = ScratchKafka.start(Map.of("num.partitions", "3"));
    private final KafkaSourceLedger ledger = new KafkaSourceLedger(3000);
    private Cli cli;

    @AfterEach
    void end() throws InterruptedException {
        for (Process process : started) {
            process.destroyForcibly().waitFor();
        }
        kafka.close();
        ledger.close();
    }

    @Test
    void everyTransactionGivesOneBalancedRevision() throws Exception {
        cli = new Cli(folder).withFlow(KafkaSourceLedger.FLOW);
        kafka.createTopic(ledger.database().name() + ".transaction", 1);
        Process worker = startWorker();
        Process engine = startEngine();
        awaitRevision(0, engine);
        ledger.startPosting();
        awaitProgress(engine);
        awaitStoredOffset();

        for (Victim victim : Victim.shuffled(random, ENGINE, ENGINE, WORKER, WORKER, BROKER)) {
            ledger.payInterest();
            switch (victim) {
                case ENGINE -> {
                    engine.destroyForcibly().waitFor();
                    engine = startEngine();
                }
                case WORKER -> {
                    worker.destroyForcibly().waitFor();
                    worker = startWorker();
                }
                case BROKER -> kafka.restart();
            }
            awaitProgress(engine);
        }
        ledger.stopPosting();
        awaitRevision(ledger.transactions(), engine);
        engine.destroy();
        assertThat(engine.waitFor()).isZero();
        cli.catchUp(url());
        ledger.assertOneBalancedRevisionEach(cli);
        System.out.println("Checked " + ledger.transactions() + " revisions");
    }

    /** The buffer is smaller than the snapshot and than a payment of interest. */
    private String url() {
        return "kafka://" + kafka.bootstrap() + "/" + ledger.database().name() + "?buffer-mb=1";
    }

    private void awaitProgress(Process engine) {
        awaitRevision(ledger.transactions() + 1 + random.nextInt(40), engine);
    }

    private void awaitRevision(int revision, Process engine) {
        Cli.patiently().pollInterval(Duration.ofMillis(100)).until(() -> {
            assertThat(engine.isAlive())
                    .as(Files.readString(folder.resolve("run.err")))
                    .isTrue();
            return cli.status("books").get("revision") instanceof Integer newest && newest >= revision;
        });
    }

    /** A worker that is killed before that takes a second snapshot. */
    private void awaitStoredOffset() {
        Path offsets = folder.resolve("offsets");
        Cli.patiently()
                .until(() -> Files.exists(offsets)
                        && Files.readString(offsets, ISO_8859_1).contains("lsn_commit"));
    }

    private Process startEngine() throws IOException {
        Process engine = cli.start("run", "run", cli.flow(), "--source", url(), KafkaSourceShop.TOLD);
        started.add(engine);
        return engine;
    }

    private Process startWorker() throws IOException {
        Properties worker = new Properties();
        worker.putAll(Map.of(
                "bootstrap.servers", kafka.bootstrap(),
                "listeners", "http://127.0.0.1:0",
                "plugin.discovery", "service_load",
                "key.converter", "org.apache.kafka.connect.json.JsonConverter",
                "value.converter", "org.apache.kafka.connect.json.JsonConverter",
                "offset.storage.file.filename", folder.resolve("offsets").toString(),
                "offset.flush.interval.ms", "1000",
                "producer.enable.idempotence", "true"));
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx320m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        Files.readString(WORKER_CLASS_PATH),
                        "org.apache.kafka.connect.cli.ConnectStandalone",
                        written("worker.properties", worker),
                        written("connector.properties", ledger.connector()))
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(folder.resolve("worker.log").toFile()))
                .start();
        started.add(process);
        return process;
    }

    private String written(String name, Properties properties) throws IOException {
        try (Writer file = Files.newBufferedWriter(folder.resolve(name))) {
            properties.store(file, null);
        }
        return folder.resolve(name).toString();
    }
}
