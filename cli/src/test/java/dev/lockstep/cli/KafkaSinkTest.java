package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.Row;
import dev.lockstep.format.RowChange;
import dev.lockstep.format.ViewReader;
import dev.lockstep.kafka.consumer.KafkaViews;
import dev.lockstep.revisions.Replica;
import dev.lockstep.testing.kafka.ScratchKafka;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From PostgreSQL through the command and a real broker to the consumer library. */
class KafkaSinkTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final String BOOKS = """
            CREATE MATERIALIZED VIEW books AS
            SELECT a.total AS accounts, b.total AS branches, h.total AS history
            FROM (SELECT sum(balance) AS total FROM accounts) a, (SELECT sum(balance) AS total FROM branches) b,
                 (SELECT coalesce(sum(amount), 0) AS total FROM history) h;
            """;

    @TempDir
    private Path folder;

    /** Reads a view from revision 0, and keeps the rows of each revision. */
    private static final class Follower implements AutoCloseable {
        private final ViewReader reader;
        private final List<String> transactions = new ArrayList<>();
        private final List<List<Map<String, Object>>> revisions = new ArrayList<>();
        private final List<Row> rows = new ArrayList<>();
        private Position position;

        Follower(String url, String view) {
            reader = KafkaViews.reader(url, view, new Properties());
            try (RelationalRevision basis = reader.oldest(PATIENCE).orElseThrow()) {
                assertThat(basis.manifest().revision()).isZero();
                basis.rows().forEach(rows::add);
                position = basis.manifest().position();
            }
        }

        void readTo(long revision) {
            while (position.revision() < revision) {
                Next.Delta delta = (Next.Delta) reader.next(position, PATIENCE);
                for (RowChange change : delta.changes()) {
                    assertThat(change.before() == null || rows.remove(change.before()))
                            .isTrue();
                    Optional.ofNullable(change.after()).ifPresent(rows::add);
                }
                transactions.add(delta.manifest().transaction().orElseThrow());
                revisions.add(
                        rows.stream().map(row -> Json.object(row.toJson())).toList());
                position = delta.manifest().position();
            }
        }

        @Override
        public void close() {
            reader.close();
        }
    }

    @Test
    void everyRevisionComesOnceAndTheBooksBalanceThroughKills() throws Exception {
        Cli cli = new Cli(folder).withFlow(BOOKS + Bank.flowOf("spread"));
        long seed = System.nanoTime();
        Random random = new Random(seed);
        try (ScratchKafka kafka = ScratchKafka.start(Map.of());
                Bank bank = new Bank(10)) {
            String url = "kafka://" + kafka.bootstrap() + "/bank?partitions=3";
            cli.catchUp(bank.url(), "--sink", url);
            try (Follower books = new Follower(url, "books");
                    Follower spread = new Follower(url, "spread")) {
                for (int round = 0; round < 3; round++) {
                    Process engine = cli.start("run", "run", cli.flow(), "--source", bank.url(), "--sink", url);
                    try {
                        postUntilPublished(bank, cli, books, random);
                        if (round == 1) {
                            kafka.kill();
                            cli.awaitMoreRevisions("books", 20);
                            bank.stopPosting();
                            kafka.restart();
                            postUntilPublished(bank, cli, books, random);
                        }
                    } finally {
                        engine.destroyForcibly().waitFor();
                        bank.stopPosting();
                    }
                }
                cli.catchUp(bank.url(), "--sink", url);

                List<String> posted =
                        bank.database().column("SELECT xid FROM answers WHERE view = 'entries' ORDER BY xid OFFSET 1");
                books.readTo(posted.size());
                spread.readTo(posted.size());
                assertThat(books.transactions)
                        .as("seed %d", seed)
                        .isEqualTo(posted)
                        .isEqualTo(spread.transactions);
                assertThat(books.reader.next(books.position, Duration.ZERO)).isEqualTo(new Next.Pending());
                assertAreAnswers(bank, books, spread);
            }
        }
    }

    /** Leaves the writer running, so that a kill meets work under way. */
    private static void postUntilPublished(Bank bank, Cli cli, Follower follower, Random random) {
        follower.readTo((Integer) cli.status("books").get("revision"));
        long target = Long.parseLong(
                bank.database().column("SELECT count(*) FROM history").get(0));
        bank.startPosting();
        follower.readTo(target + 20 + random.nextInt(200));
    }

    private static void assertAreAnswers(Bank bank, Follower books, Follower spread) {
        List<String> answers =
                bank.database().column("SELECT answer FROM answers WHERE view = 'spread' ORDER BY xid OFFSET 3");
        for (int index = 0; index < books.revisions.size(); index++) {
            int total = (index + 1) * (index + 2) / 2;
            assertThat(books.revisions.get(index))
                    .containsExactly(Map.of("accounts", total, "branches", total, "history", total));
            assertThat(spread.revisions.get(index))
                    .containsExactlyInAnyOrderElementsOf(answers.subList(3 * index, 3 * index + 3).stream()
                            .map(Json::object)
                            .toList());
        }
    }

    @ParameterizedTest
    @CsvSource({"gzip, json", "snappy, json", "zstd, json", "lz4, arrow"})
    void aRebuiltViewIsSentAgainWithAnyCodec(String codec, String format) throws Exception {
        Cli cli = new Cli(folder).withFlow(Bank.flowOf("spread"));
        Path config = Files.writeString(folder.resolve("kafka.properties"), "compression.type=" + codec);
        String url = "kafka://" + ScratchKafka.shared().bootstrap() + "/" + codec + "?format=" + format;
        String query = "SELECT id, balance / 4.0 AS quarter FROM branches";
        try (Bank bank = new Bank(10);
                ViewReader reader = KafkaViews.reader(url, "spread", new Properties())) {
            Replica replica = new Replica(reader);
            cli.catchUp(bank.url(), "--sink", url, "--kafka-config", config);
            assertThat(replica.advance(PATIENCE)).isTrue();
            bank.post(3);

            cli.withFlow("CREATE MATERIALIZED VIEW spread AS " + query + ";")
                    .catchUp(bank.url(), "--sink", url, "--kafka-config", config, "--replace");

            List<Map<String, Object>> expected = bank.answer(query);
            Cli.patiently().untilAsserted(() -> {
                replica.advance(Duration.ZERO);
                assertThat(replica.rows())
                        .map(row -> Json.object(row.toJson()))
                        .containsExactlyInAnyOrderElementsOf(expected);
            });
        }
    }
}
