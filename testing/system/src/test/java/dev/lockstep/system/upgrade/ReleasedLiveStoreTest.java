package dev.lockstep.system.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.cli.Json;
import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.kafka.consumer.KafkaViews;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import dev.lockstep.testing.kafka.ScratchKafka;
import dev.lockstep.testing.kafka.TopicRecords;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a release made of a live PostgreSQL is read whole. That release computed in UTC, and sorted by code point. */
class ReleasedLiveStoreTest {
    private static final Path RELEASE = Path.of("src/test/resources/releases/db576cf");

    /** Each view's rows at each revision, by the statements of history.sql. */
    private static final Map<String, List<String>> ROWS = Map.of(
            "days",
            List.of(
                    "2026-01-01,21",
                    "2026-01-01,21 2026-01-02,300",
                    "2026-01-01,22 2026-01-02,300",
                    "2026-01-01,22 2026-01-02,54300",
                    "2026-01-01,22 2026-01-02,4300"),
            "first_payers",
            List.of("1,Zoe 2,adam", "1,Zoe 3,Bea", "1,Zoe 3,Bea", "3,Bea 5,Yan", "1,Zoe 3,Bea"),
            "payers",
            List.of(
                    "Zoe,1 adam,20",
                    "Bea,300 Zoe,1 adam,20",
                    "Bea,300 Zoe,2 adam,20",
                    "Bea,300 Yan,50000 Zoe,2 adam,20 émile,4000",
                    "Bea,300 Zoe,2 adam,20 émile,4000"),
            "total",
            List.of("2,21", "3,321", "3,322", "5,54322", "4,4322"));

    private Cli cli;
    private Optional<String> sourceUrl = Optional.empty();

    /** Every copy of the store needs the same slot. */
    @AfterEach
    void detach() {
        sourceUrl.ifPresent(url -> cli.call("detach", "--source", url).succeeded());
    }

    @BeforeEach
    void writeFlow(@TempDir Path folder) throws IOException {
        cli = new Cli(folder).withFlow(Files.readString(RELEASE.resolve("flow.sql")));
    }

    @Test
    void aStoreThatWasKilledHasItsRevisionsItsPinAndItsUnreadColumn() throws IOException {
        copyToStore("store");

        assertReadsThrough(4);
        assertThat(csv("query", "SELECT memo FROM postings"))
                .containsExactlyInAnyOrder("unread 1", "unread 2", "unread 3", "unread 4");
        String otherDatabase = ScratchPostgres.shared().createDatabase().url();
        assertThat(cli.call("verify", "--source", otherDatabase)
                        .failedWith(ErrorCode.SOURCE_MISMATCH)
                        .err())
                .contains("another database");
    }

    @Test
    void aStoreGoesOnAndOnlyTheViewsThatTheZoneOrTheCollationChangesAreRepaired() throws Exception {
        ScratchDatabase source = sourceOfStore();
        cli.catchUp(source.url());

        ROWS.forEach((view, released) -> {
            boolean dependsOnLocale = view.equals("days") || view.equals("first_payers");
            assertThat(cli.revisions(view))
                    .filteredOn(revision -> revision.commit().containsKey("repair"))
                    .as(view)
                    .hasSize(dependsOnLocale ? 1 : 0);
            assertThat(sorted(csv("show", view, "--revision", 4))).isEqualTo(released.get(4));
        });
        assertViewsEqual(source);
        source.execute("INSERT INTO postings VALUES (6, 'abe', '2026-01-03 23:30+00', 600000, 'unread 6')");
        cli.catchUp(source.url());
        assertViewsEqual(source);
        cli.call("verify", "--source", source.url()).succeeded();
    }

    @Test
    void aStoreClosesItsPermissionsAndKeepsItsUnreadColumnUntilThatIsShed() throws Exception {
        ScratchDatabase source = sourceOfStore();
        Files.setPosixFilePermissions(cli.store(), PosixFilePermissions.fromString("rwxr-xr-x"));
        source.execute("INSERT INTO postings VALUES (6, 'abe', now(), 0, 'unread 6')");

        Cli.Result run = cli.call("run", cli.flow(), "--source", source.url(), "--until-idle")
                .succeeded();

        assertThat(run.err()).contains("memo", "--shed-columns");
        assertThat(Files.getPosixFilePermissions(cli.store())).isEqualTo(PosixFilePermissions.fromString("rwx------"));
        assertThat(csv("query", "SELECT memo FROM postings WHERE id IN (1, 6)"))
                .containsExactlyInAnyOrder("unread 1", "unread 6");

        cli.call("unpin", "days", "audit").succeeded();
        cli.catchUp(source.url(), "--shed-columns");

        try (Stream<Path> files = Files.walk(cli.store())) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                assertThat(Files.readString(file, StandardCharsets.ISO_8859_1))
                        .as("%s", file)
                        .doesNotContain("unread ");
            }
        }
        assertViewsEqual(source);
    }

    /**
     * A database like the one that the release followed. The store is given its OIDs and its slot's position, in the
     * release's formats.
     */
    private ScratchDatabase sourceOfStore() throws IOException {
        copyToStore("store");
        ScratchDatabase source = ScratchPostgres.shared().createDatabase("TEMPLATE template0 LOCALE 'en_US.UTF-8'");
        source.execute("ALTER DATABASE " + source.name() + " SET timezone = 'Europe/Berlin'");
        sourceUrl = Optional.of(source.url());
        Files.readAllLines(RELEASE.resolve("history.sql")).forEach(source::execute);
        try (Engine engine = Engine.open(cli.store(), Settings.inline(1 << 20, Clock.systemUTC(), notice -> {}))) {
            SourceContext context = engine.sourceContext();
            String slot = "lockstep_" + context.store().storeId().toString().replace("-", "");
            source.execute("CREATE PUBLICATION " + slot + " FOR TABLE postings");
            context.reporter()
                    .originChanged(
                            context.store().followed().get(0),
                            source.column("""
                    SELECT format('postgres1 %s %s %1$s ', prrelid, r.oid)
                           || string_agg(format('%s:%s:%s:%s:%s:0', attnum, attnum - 1, atttypid, atttypmod, a.xmin), ' ' ORDER BY attnum)
                    FROM pg_publication_rel r JOIN pg_attribute a ON attrelid = prrelid AND attnum > 0 GROUP BY prrelid, r.oid""").get(0));
            context.writer()
                    .write(context.writer()
                            .newBatch()
                            .commit(
                                    null,
                                    null,
                                    source.column("""
                    SELECT concat_ws(':', 'postgres', system_identifier, d.oid, lsn)
                    FROM pg_control_system(), pg_database d, pg_create_logical_replication_slot('%s', 'pgoutput')
                    WHERE datname = current_database()""".formatted(slot)).get(0)));
            context.writer().flush();
        }
        return source;
    }

    private void assertViewsEqual(ScratchDatabase source) throws IOException, SQLException {
        try (Connection connection = source.connect();
                Statement statement = connection.createStatement()) {
            statement.execute("SET timezone = 'Europe/Berlin'");
            for (String line : Files.readAllLines(cli.flow())) {
                String[] view = line.replaceFirst("CREATE MATERIALIZED VIEW (.*);", "$1")
                        .split(" AS ", 2);
                assertThat(cli.jsonLines("show", view[0]))
                        .containsExactlyInAnyOrderElementsOf(Json.answer(connection, view[1]));
            }
        }
    }

    @Test
    void aBackupIsReadInPlace() throws IOException {
        copyToStore("backup");

        assertReadsThrough(2);
        assertThat(cli.call("verify").out()).contains("files match their digests");
    }

    @Test
    void aBackupIsRestored() {
        cli.call("restore", RELEASE.resolve("backup")).succeeded();

        assertReadsThrough(2);
        cli.call("rebuild", "total").succeeded();
        assertThat(csv("show", "total")).containsExactly("3,322");
    }

    @Test
    void theDeltaTopicsGiveEveryRevision() throws Exception {
        ScratchKafka kafka = ScratchKafka.shared();
        new TopicRecords(kafka, RELEASE.resolve("topics.tsv"))
                .createTopics("compact")
                .sendInTransactions();

        ROWS.forEach((view, expected) -> {
            try (ViewReader reader =
                    KafkaViews.reader("kafka://" + kafka.bootstrap() + "/books", view, new Properties())) {
                assertThat(historyOf(reader)).as(view).isEqualTo(expected);
            }
        });
    }

    private static List<String> historyOf(ViewReader reader) {
        List<String> rows = new ArrayList<>();
        Position position;
        try (RelationalRevision basis = reader.oldest(Duration.ofMinutes(1)).orElseThrow()) {
            basis.rows().forEach(row -> rows.add(valuesOf(row.toJson())));
            position = basis.manifest().position();
        }
        List<String> history = new ArrayList<>(List.of(sorted(rows)));
        while (reader.next(position, Duration.ofSeconds(history.size() < 5 ? 60 : 0)) instanceof Next.Delta delta) {
            delta.changes().forEach(change -> {
                Optional.ofNullable(change.before()).ifPresent(row -> rows.remove(valuesOf(row.toJson())));
                Optional.ofNullable(change.after()).ifPresent(row -> rows.add(valuesOf(row.toJson())));
            });
            history.add(sorted(rows));
            position = delta.manifest().position();
        }
        return history;
    }

    private static String valuesOf(String json) {
        return json.replaceAll("\"\\w+\":|[{}\"]", "");
    }

    private static String sorted(List<String> rows) {
        return String.join(" ", rows.stream().sorted().toList());
    }

    private void assertReadsThrough(int last) {
        ROWS.forEach((view, expected) -> {
            assertThat(cli.revisions(view)).hasSize(last + 1);
            for (int revision = 0; revision <= last; revision++) {
                assertThat(sorted(csv("show", view, "--revision", revision))).isEqualTo(expected.get(revision));
            }
        });
        assertThat(cli.status("days")).containsEntry("pins", Map.of("audit", 2));
        cli.call("verify").succeeded();
    }

    private void copyToStore(String name) throws IOException {
        Path released = RELEASE.resolve(name);
        try (Stream<Path> files = Files.walk(released)) {
            for (Path file : files.toList()) {
                Files.copy(file, cli.store().resolve(released.relativize(file)));
            }
        }
    }

    private List<String> csv(Object... arguments) {
        return cli.call(Stream.concat(Stream.of(arguments), Stream.of("--format", "csv"))
                        .toArray())
                .succeeded()
                .out()
                .lines()
                .skip(1)
                .toList();
    }
}
