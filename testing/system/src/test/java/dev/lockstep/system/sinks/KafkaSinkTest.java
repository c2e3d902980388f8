package dev.lockstep.system.sinks;

import static dev.lockstep.system.crash.Victim.BROKER;
import static dev.lockstep.system.crash.Victim.ENGINE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Bank;
import dev.lockstep.cli.Cli;
import dev.lockstep.cli.Json;
import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.Row;
import dev.lockstep.format.RowChange;
import dev.lockstep.format.ViewReader;
import dev.lockstep.kafka.consumer.KafkaViews;
import dev.lockstep.revisions.Replica;
import dev.lockstep.system.crash.Victim;
import dev.lockstep.testing.Pgbench;
import dev.lockstep.testing.ScratchDatabase;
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
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From PostgreSQL through the command and a real broker to the consumer library. */
class KafkaSinkTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final String BOOKS = """
            CREATE MATERIALIZED VIEW books AS
            SELECT a.total AS accounts, t.total AS tellers, b.total AS branches, h.total AS history
            FROM (SELECT sum(abalance) AS total FROM pgbench_accounts) a,
                 (SELECT sum(tbalance) AS total FROM pgbench_tellers) t,
                 (SELECT sum(bbalance) AS total FROM pgbench_branches) b,
                 (SELECT coalesce(sum(delta), 0) AS total FROM pgbench_history) h;
            CREATE MATERIALIZED VIEW tellers AS SELECT tid, tbalance FROM pgbench_tellers;
            """;

    /** Each transaction holds the lock of the only branch when it takes its place, so that is the order of commits. */
    private static final String NOTE_COMMITS =
            "ALTER TABLE pgbench_history ADD place serial PRIMARY KEY, ADD xid bigint DEFAULT txid_current()";

    private static final String BOOKS_AT_EACH = """
            SELECT jsonb_build_array(jsonb_build_object('accounts', total, 'tellers', total, 'branches', total, 'history', total))
            FROM (SELECT place, sum(delta) OVER (ORDER BY place) AS total FROM pgbench_history) h ORDER BY place""";

    private static final String TELLERS_AT_EACH = """
            SELECT jsonb_agg(jsonb_build_object('tid', tid, 'tbalance', coalesce(total, 0)))
            FROM (SELECT place, t.tid, sum(delta) FILTER (WHERE h.tid = t.tid) OVER (PARTITION BY t.tid ORDER BY place) AS total
                  FROM pgbench_history h, pgbench_tellers t) balances
            GROUP BY place ORDER BY place""";

    @TempDir
    private Path folder;

    /** Reads a view from revision 0, and keeps the rows of each revision. */
    private static final class Follower implements AutoCloseable {
        private final ViewReader reader;
        private final List<String> transactions = new ArrayList<>();
        private final List<List<Object>> revisions = new ArrayList<>();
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
                revisions.add(rows.stream()
                        .<Object>map(row -> Json.object(row.toJson()))
                        .toList());
                position = delta.manifest().position();
            }
        }

        /** It has each transaction once, in order, with the rows that the query gives for it, and nothing more. */
        void assertHasEachCommit(ScratchDatabase database, String rowsAtEach) {
            List<String> commits = database.column("SELECT xid FROM pgbench_history ORDER BY place");
            readTo(commits.size());
            assertThat(transactions).isEqualTo(commits);
            assertThat(reader.next(position, Duration.ZERO)).isEqualTo(new Next.Pending());
            List<String> answers = database.column(rowsAtEach);
            for (int index = 0; index < commits.size(); index++) {
                List<?> answer = (List<?>)
                        Json.object("{\"rows\":" + answers.get(index) + "}").get("rows");
                assertThat(revisions.get(index))
                        .as("revision %d", index + 1)
                        .containsExactlyInAnyOrderElementsOf(answer);
            }
        }

        @Override
        public void close() {
            reader.close();
        }
    }

    @Test
    void everyRevisionComesOnceAndTheBooksBalanceThroughKills() throws Exception {
        Cli cli = new Cli(folder).withFlow(BOOKS);
        try (ScratchKafka kafka = ScratchKafka.start(Map.of());
                Bank bank = new Bank(0)) {
            ScratchDatabase database = bank.database();
            Pgbench.createTables(database);
            database.execute(NOTE_COMMITS);
            String url = "kafka://" + kafka.bootstrap() + "/bank?partitions=3";
            cli.catchUp(database.url(), "--sink", url);
            try (Follower books = new Follower(url, "books");
                    Follower tellers = new Follower(url, "tellers")) {
                killUnderLoad(cli, database, kafka, url, books);
                cli.catchUp(database.url(), "--sink", url);
                books.assertHasEachCommit(database, BOOKS_AT_EACH);
                tellers.assertHasEachCommit(database, TELLERS_AT_EACH);
                System.out.println("Checked " + books.revisions.size() + " revisions");
            }
        }
    }

    @SuppressWarnings("try") // The load only has to run.
    private static void killUnderLoad(Cli cli, ScratchDatabase database, ScratchKafka kafka, String url, Follower books)
            throws Exception {
        Random random = new Random(Victim.SEED);
        Callable<Process> start = () -> cli.start("run", "run", cli.flow(), "--source", database.url(), "--sink", url);
        Process engine = start.call();
        try (Pgbench load = Pgbench.tpcb(database, 4, 100)) {
            for (Victim victim : Victim.shuffled(random, ENGINE, ENGINE, BROKER)) {
                readOn(database, books, random);
                if (victim == BROKER) {
                    kafka.kill();
                    cli.awaitMoreRevisions("books", 20);
                    kafka.restart();
                } else {
                    engine.destroyForcibly().waitFor();
                    engine = start.call();
                }
            }
            readOn(database, books, random);
        } finally {
            engine.destroyForcibly().waitFor();
        }
    }

    /** Reads up to some transaction that is yet to come. */
    private static void readOn(ScratchDatabase database, Follower follower, Random random) {
        long committed = Long.parseLong(
                database.column("SELECT count(*) FROM pgbench_history").get(0));
        follower.readTo(committed + 1 + random.nextInt(200));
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
