package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DoctorTest {
    private static final Pattern REMEDY = Pattern.compile("(?m)^  remedy: (.*)$");

    private final ScratchDatabase database = ScratchPostgres.shared().createDatabase();

    @TempDir
    Path folder;

    @Test
    void everyFindingIsPrintedAtOnceAndItsRemedyMendsIt() throws IOException {
        String role = database.name() + "_reader";
        database.execute(
                "CREATE ROLE %1$s LOGIN; CREATE ROLE %1$s_app; GRANT CREATE ON SCHEMA public TO %1$s_app; SET ROLE %1$s_app;"
                                .formatted(role)
                        + """
                CREATE TABLE "Visits" (page text);
                CREATE UNLOGGED TABLE pages (page text PRIMARY KEY);
                INSERT INTO "Visits" VALUES ('home'); INSERT INTO pages VALUES ('home')""");
        String url = database.url().replace("//postgres@", "//" + role + "@");
        Cli cli = new Cli(folder)
                .withFlow("CREATE MATERIALIZED VIEW v AS SELECT count(*) AS n FROM \"Visits\" JOIN pages USING (page)");

        Cli.Result doctor = cli.call("doctor", cli.flow(), "--source", url);

        assertThat(doctor.status()).isEqualTo(2);
        assertThat(cli.store()).doesNotExist();
        List<String> remedies = remedies(doctor.out());
        assertThat(remedies)
                .contains(
                        "ALTER ROLE " + role + " REPLICATION;",
                        "ALTER TABLE public.\"Visits\" REPLICA IDENTITY FULL;",
                        "ALTER TABLE public.pages SET LOGGED;");
        Cli.Result run = cli.call("run", cli.flow(), "--source", url).failedWith(ErrorCode.SOURCE_SETUP);
        assertThat(remedies(run.err())).containsExactlyInAnyOrderElementsOf(remedies);
        assertThat(database.column("SELECT pubname FROM pg_publication")).isEmpty();

        remedies.forEach(database::execute);

        assertThat(cli.call("doctor", cli.flow(), "--source", url).succeeded().out())
                .contains("0 errors");
        cli.catchUp(url);
        database.execute("INSERT INTO \"Visits\" VALUES ('home')");
        cli.catchUp(url, "--debezium", "max.batch.size=1", "--debezium", "heartbeat.interval.ms=1");
        assertThat(cli.jsonLines("show", "v")).containsExactly(Map.of("n", 2));
    }

    @Test
    void schemasPartitionsAndGeneratedColumnsAreExamined() throws IOException {
        String role = database.name() + "_reader";
        database.execute("CREATE ROLE " + role + " LOGIN REPLICATION;" + """
                CREATE SCHEMA shop;
                CREATE TABLE shop.panels (side int, area int GENERATED ALWAYS AS (side * side) STORED,
                  name text COLLATE "und-x-icu", code text COLLATE "C", note text) PARTITION BY LIST (side);
                CREATE UNLOGGED TABLE shop.all_panels PARTITION OF shop.panels DEFAULT;
                CREATE PUBLICATION changes;
                REVOKE EXECUTE ON FUNCTION pg_control_system FROM PUBLIC""");
        String url = database.url().replace("//postgres@", "//" + role + "@") + "?publication=changes";
        Cli cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW v AS SELECT * FROM shop.panels");

        String report = cli.call("doctor", cli.flow(), "--source", url).out();

        assertThat(report).contains("compute (side * side)", "column: area\n", "7 errors, 0 warnings");
        remedies(report).forEach(database::execute);
        cli.withFlow("CREATE MATERIALIZED VIEW v AS SELECT (side * side) AS area FROM shop.panels")
                .catchUp(url);
        database.execute("INSERT INTO shop.panels (side) VALUES (3)");
        cli.catchUp(url);
        assertThat(cli.jsonLines("show", "v")).containsExactly(Map.of("area", 9));
        cli.call("verify", "--source", url).succeeded();
    }

    @Test
    void aRefusedViewHidesNoOtherAndItsChildIsNotBlamed() throws IOException {
        database.execute("CREATE TABLE hosts (id int PRIMARY KEY); CREATE TABLE notes (body text)");
        Cli cli = new Cli(folder).withFlow("""
                CREATE MATERIALIZED VIEW misspelt AS SELECT idd FROM hosts;
                CREATE MATERIALIZED VIEW child AS SELECT * FROM misspelt;
                CREATE MATERIALIZED VIEW sound AS SELECT count(*) FROM notes""");

        Cli.Result doctor = cli.call("doctor", cli.flow(), "--source", database.url());

        assertThat(doctor.out())
                .contains("view: misspelt", "REPLICA IDENTITY FULL", "2 errors")
                .doesNotContain("child");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "skipped.operations=d",
                "column.exclude.list=public.t.n",
                "column.mask.with.5.chars=.*",
                "transforms=unwrap",
                "slot.drop.on.stop=true",
                "lsn.flush.mode=connector_and_driver",
                "event.processing.failure.handling.mode=skip",
                "heartbeat.action.query=DELETE FROM t",
                "database.password=sesame",
                "table.ignore.builtin=true",
                "queue.provider.type=other",
                "message.prefix.include.list=.*"
            })
    void aDebeziumPropertyThatDoesMoreThanTuneIsRefused(String property) throws IOException {
        Cli cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW v AS SELECT 1 AS n");
        Path file = Files.writeString(folder.resolve("debezium.properties"), property);

        Cli.Result run = cli.call("run", cli.flow(), "--source", database.url(), "--debezium-config", file);

        assertThat(run.failedWith(ErrorCode.BAD_ARGUMENT).err())
                .contains(property.substring(0, property.indexOf('=')))
                .doesNotContain("sesame");
        assertThat(cli.store()).doesNotExist();
    }

    private static List<String> remedies(String text) {
        return REMEDY.matcher(text).results().map(match -> match.group(1)).toList();
    }
}
