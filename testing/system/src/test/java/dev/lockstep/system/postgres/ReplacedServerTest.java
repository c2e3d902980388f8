package dev.lockstep.system.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.cli.Revision;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Another server takes the source's place, and the view keeps its identity, its history and its sink. */
class ReplacedServerTest {
    private static final String NOTES = "CREATE TABLE notes (id int PRIMARY KEY); INSERT INTO notes VALUES (1)";

    private Cli cli;

    @BeforeEach
    void writeFlow(@TempDir Path folder) throws IOException {
        cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW ids AS SELECT id FROM notes");
    }

    /** Each revision as its changes, such as {@code repair -2 +3}. */
    private List<String> history() {
        List<Revision> revisions = cli.revisions("ids");
        assertThat(revisions)
                .map(revision -> revision.commit().get("identity"))
                .containsOnly(cli.status("ids").get("identity"));
        return revisions.stream()
                .map(revision -> (revision.commit().containsKey("repair") ? "repair" : "change")
                        + ids(" -", revision.side("before"))
                        + ids(" +", revision.side("after")))
                .toList();
    }

    private static String ids(String sign, List<Map<String, Object>> rows) {
        return rows.stream().map(row -> sign + row.get("id")).collect(Collectors.joining());
    }

    @Test
    void aPromotionThatLosesATransactionTakesItBackInTheViewAndTheSink() {
        try (ScratchPostgres primary = ScratchPostgres.start(18, Map.of())) {
            ScratchDatabase old = primary.createDatabase();
            old.execute(NOTES);
            try (ScratchPostgres standby = primary.startStandby(Map.of())) {
                ScratchDatabase promoted = standby.database(old.name());
                String url = old.urlOn(standby, primary) + "?target_session_attrs=read-write";
                try (Cli.Background engine = cli.follow(url, "--sink", url)) {
                    cli.awaitRevision("ids", 0);
                    standby.syncSlots(primary);
                    standby.shutDown();
                    old.execute("INSERT INTO notes VALUES (2)");
                    cli.awaitRevision("ids", 1);
                    primary.crash();
                    standby.start();
                    standby.promote();
                    cli.awaitRevision("ids", 2);
                    promoted.execute("INSERT INTO notes VALUES (3)");

                    Cli.patiently()
                            .ignoreException(IllegalStateException.class)
                            .until(() -> promoted.column("TABLE lockstep.ids ORDER BY id"), List.of("1", "3")::equals);
                    engine.stop().succeeded();
                }
            }
        }

        assertThat(history()).containsExactly("change +1", "change +2", "repair -2", "change +3");
    }

    @Test
    void aRunThatStartsInAnOutageWaitsIfItsStoreHasRevisions() throws IOException {
        ScratchPostgres server = ScratchPostgres.shared();
        ScratchDatabase database = server.createDatabase();
        database.execute(NOTES);
        Consumer<Boolean> allowConnections = allowed -> server.database("postgres")
                .execute("ALTER DATABASE " + database.name() + " ALLOW_CONNECTIONS " + allowed);
        Object[] run = {"run", cli.flow(), "--source", database.url()};

        allowConnections.accept(false);
        cli.call(run).failedWith(ErrorCode.SOURCE_UNAVAILABLE);
        allowConnections.accept(true);
        cli.catchUp(database.url());
        database.execute("INSERT INTO notes VALUES (2)");

        allowConnections.accept(false);
        assertThat(cli.inBackground(run)
                        .stop()
                        .failedWith(ErrorCode.SOURCE_UNAVAILABLE)
                        .err())
                .contains("Waiting for the source");
        long before = refusedLogins(server, database);
        try (Cli.Background engine = cli.inBackground(run)) {
            Cli.patiently().until(() -> refusedLogins(server, database) > before);
            allowConnections.accept(true);
            cli.awaitRevision("ids", 1);
            engine.stop().succeeded();
        }
        assertThat(history()).containsExactly("change +1", "change +2");
    }

    private static long refusedLogins(ScratchPostgres server, ScratchDatabase database) throws IOException {
        return Files.readAllLines(server.dataFolder().resolve("server.log"), ISO_8859_1).stream()
                .filter(line -> line.contains(database.name() + "\" is not currently accepting connections"))
                .count();
    }

    /** The store has no publication of its own here, by which it would know the database. */
    @Test
    void anUpgradeToANewMajorVersionIsRepaired() {
        try (ScratchPostgres old = ScratchPostgres.start(14, Map.of());
                ScratchPostgres upgraded = ScratchPostgres.start(17, Map.of())) {
            ScratchDatabase before = old.createDatabase();
            ScratchDatabase after = upgraded.database(before.name());
            before.execute(NOTES + "; CREATE PUBLICATION given FOR ALL TABLES");
            cli.catchUp(before.url() + "?publication=given");
            before.execute("INSERT INTO notes VALUES (2)");

            upgraded.upgradeFrom(old);
            cli.catchUp(after.url() + "?publication=given");
            after.execute("INSERT INTO notes VALUES (3)");
            cli.catchUp(after.url() + "?publication=given");
        }

        assertThat(history()).containsExactly("change +1", "repair +2", "change +3");
    }
}
