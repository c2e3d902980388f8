package dev.lockstep.system.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.testing.ScratchMySql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A view that could differ from the server's answer is refused until the flow accepts that, with a server or with its dump. */
class MySqlCaveatsTest {
    private static final ScratchMySql.Database DATABASE = ScratchMySql.shared().createDatabase();

    @TempDir
    Path folder;

    @BeforeAll
    static void createTables() {
        DATABASE.execute("""
    CREATE TABLE people (id int unsigned AUTO_INCREMENT PRIMARY KEY, name varchar(20) COLLATE utf8mb4_czech_ci COMMENT 'it''s; a \\\\ /* name',
      code varchar(9) COLLATE utf8mb4_bin, mood enum('sad','glad'), born datetime(3) DEFAULT CURRENT_TIMESTAMP(3), nick text, KEY (name(5)));
    CREATE TABLE pets (id int PRIMARY KEY, owner int unsigned, FOREIGN KEY (owner) REFERENCES people (id) ON DELETE CASCADE);
    CREATE TABLE toys (id int PRIMARY KEY, pet int, FOREIGN KEY (pet) REFERENCES pets (id) ON DELETE SET NULL);
    CREATE TABLE `it's "odd"` (`a``b` int CHECK (`a``b` > 0)) PARTITION BY HASH (`a``b`) PARTITIONS 2;
    CREATE VIEW adults AS SELECT id, '*/;' AS mark FROM people;
    CREATE TRIGGER greet BEFORE INSERT ON people FOR EACH ROW BEGIN SET @greeting = 'it\\'s'; SET NEW.code = upper(NEW.code); END;
    CREATE PROCEDURE tidy() BEGIN CREATE TABLE scrap (id int); DROP TABLE scrap; END;
    INSERT INTO people (name, code) VALUES ('Ann', 'a'), ('ann', 'b')""");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
    SELECT name, count(*) FROM people GROUP BY name                                | true
    SELECT DISTINCT trim(name) FROM people                                         | true
    SELECT id FROM people WHERE name = 'ann'                                       | true
    SELECT id FROM people WHERE name IN ('a', 'b')                                 | true
    SELECT id FROM people WHERE coalesce(name, '') LIKE 'a%'                       | true
    SELECT a.id FROM people a JOIN people b ON a.name = b.name                     | true
    SELECT id FROM people WHERE name IN (SELECT name FROM people)                  | true
    SELECT count(DISTINCT name) FROM people                                        | true
    SELECT max(name) FROM people                                                   | true
    SELECT name FROM people UNION SELECT name FROM people                          | true
    SELECT id, rank() OVER (PARTITION BY name ORDER BY id) FROM people             | true
    SELECT a.id, b.name FROM people a, people b GROUP BY a.id, b.name              | true
    SELECT name FROM names GROUP BY name                                           | true
    SELECT id, name FROM names WHERE id > 1                                        | false
    SELECT id, upper(name) FROM people WHERE name IS NOT NULL AND length(name) > 2 | false
    SELECT id, name, count(*) FROM people GROUP BY id, name                        | false
    SELECT code, mood, count(name) FROM people WHERE code > 'A' GROUP BY 1, 2      | false
    SELECT id, name FROM people ORDER BY born LIMIT 3                              | false
    SELECT a.id FROM people a JOIN people b ON a.code = b.name                     | false
    SELECT id, name FROM people ORDER BY name                                      | false
    SELECT id FROM people ORDER BY name LIMIT 3                                    | true
    SELECT id FROM people WHERE nick = 'ann' AND nick < name COLLATE utf8mb4_bin   | false
    SELECT id FROM people WHERE nick ~ 'ann'                                       | true
    SELECT position('a' IN nick) FROM people                                       | true
    """)
    void textIsComparedOnlyWhereBothSidesAgreeOnHow(String query, boolean isRefused) throws IOException {
        Cli cli = new Cli(folder)
                .withFlow(
                        "CREATE MATERIALIZED VIEW names AS SELECT id, name FROM people; CREATE MATERIALIZED VIEW v AS "
                                + query);

        Cli.Result doctor = cli.call("doctor", cli.flow(), "--source", DATABASE.url());
        assertThat(doctor.out()).as(doctor.err()).contains(isRefused ? "VIEW_MAY_DIFFER" : "0 errors");
    }

    @Test
    void anAcceptanceStaysWithItsView() throws IOException {
        String view = "CREATE MATERIALIZED VIEW v AS SELECT name, count(*) FROM people GROUP BY name";
        Cli cli = new Cli(folder).withFlow(view);
        assertThat(cli.call("run", cli.flow(), "--source", DATABASE.url(), "--until-idle")
                        .failedWith(ErrorCode.VIEW_MAY_DIFFER)
                        .err())
                .contains("column: name", "remedy: SET lockstep.exact_text = on;");

        cli.withFlow("SET lockstep.exact_text = on;" + view).catchUp(DATABASE.url());
        cli.call("rebuild", "v", "--source", DATABASE.url()).succeeded();

        assertThat(cli.jsonLines("show", "v")).hasSize(2);
        cli.withFlow("SET lockstep.exact_txet = on;" + view)
                .call("explain", cli.flow())
                .failedWith(ErrorCode.SQL_UNKNOWN_NAME);
    }

    @Test
    void aQueryIsRefusedAsAViewIsWithoutAskingTheServer() throws IOException {
        Cli cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW names AS SELECT id, name, code FROM people");
        cli.catchUp(DATABASE.url());
        cli.call("rebuild", "names").succeeded();
        Cli backup = new Cli(folder.resolve("copy"));
        cli.call("backup", backup.store()).succeeded();

        for (String relation : List.of("people", "names")) {
            String query = "SELECT id FROM " + relation + " WHERE name = 'ann'";
            assertThat(backup.call("query", query)
                            .failedWith(ErrorCode.VIEW_MAY_DIFFER)
                            .err())
                    .contains("column: name", "remedy: SET lockstep.exact_text = on;", "before the query");
            assertThat(cli.jsonLines("query", "SET lockstep.exact_text = on; " + query))
                    .containsExactly(Map.of("id", 2));
        }
        assertThat(cli.jsonLines("query", "SELECT name FROM people WHERE code = 'A'"))
                .containsExactly(Map.of("name", "Ann"));
        cli.call("query", "SET lockstep.exact_text = on").failedWith(ErrorCode.SQL_UNSUPPORTED);
    }

    @Test
    void aDumpsCascadesAreRefusedOverAFileOfEventsToo() throws IOException {
        String flow = """
    CREATE TABLE `toys` (`id` int NOT NULL, `pet` int DEFAULT NULL, PRIMARY KEY (`id`),
      CONSTRAINT `owned` FOREIGN KEY (`pet`) REFERENCES `pets` (`id`) ON DELETE SET NULL) ENGINE=InnoDB;
    CREATE MATERIALIZED VIEW v AS SELECT id FROM toys""";
        Path events = Files.writeString(folder.resolve("events.jsonl"), """
    {"op":"r","after":{"id":1,"pet":7},"source":{"connector":"mysql","db":"shop","table":"toys","snapshot":"last","file":"log.000001","pos":4}}
    """);
        Cli cli = new Cli(folder).withFlow(flow.replace("SELECT id", "SELECT pet"));
        cli.call("run", cli.flow(), "--source", events, "--until-idle").failedWith(ErrorCode.VIEW_MAY_DIFFER);
        cli.withFlow(flow)
                .call("run", cli.flow(), "--source", events, "--until-idle")
                .succeeded();

        assertThat(cli.jsonLines("query", "SELECT id FROM toys")).containsExactly(Map.of("id", 1));
        cli.call("query", "SELECT pet FROM toys").failedWith(ErrorCode.VIEW_MAY_DIFFER);
        assertThat(cli.jsonLines("query", "SET lockstep.ignore_cascades = on; SELECT pet FROM toys"))
                .containsExactly(Map.of("pet", 7));
    }

    @Test
    void aCascadeIsFollowedIfTheServerLogsItAndOtherwiseRefused() throws IOException {
        DATABASE.execute(
                "INSERT INTO people (id) VALUES (9); INSERT INTO pets VALUES (1, 9); INSERT INTO toys VALUES (1, 1)");
        String views =
                "CREATE MATERIALIZED VIEW v AS SELECT id FROM pets; CREATE MATERIALIZED VIEW w AS SELECT pet FROM toys; CREATE MATERIALIZED VIEW x AS SELECT id FROM toys";
        Cli cli = new Cli(folder).withFlow(views);
        boolean isLogged = !DATABASE.column(
                        "SHOW VARIABLES WHERE variable_name = 'innodb_native_foreign_keys' AND value = 'OFF'")
                .isEmpty();
        assertThat(cli.call("doctor", cli.flow(), "--source", DATABASE.url()).out())
                .contains(isLogged ? "0 errors" : "2 errors");

        cli.withFlow("SET lockstep.ignore_cascades TO true;" + views).catchUp(DATABASE.url());
        DATABASE.execute("DELETE FROM people WHERE id = 9");

        assertThat(cli.call("verify", "--source", DATABASE.url()).status()).isEqualTo(isLogged ? 0 : 3);
    }

    @Test
    void aCascadeStopsNoViewThatReadsNothingItChanged() throws IOException {
        ScratchMySql.Database database = DATABASE.server().createDatabase();
        database.execute("""
    CREATE TABLE agents (id int PRIMARY KEY); INSERT INTO agents VALUES (1), (2), (3);
    CREATE TABLE keyed (id int PRIMARY KEY, agent int, n int, FOREIGN KEY (agent) REFERENCES agents (id) ON DELETE SET NULL ON UPDATE CASCADE);
    CREATE TABLE keyless (agent int, n int, FOREIGN KEY (agent) REFERENCES agents (id) ON DELETE SET NULL ON UPDATE CASCADE);
    CREATE TABLE lines_ (agent int, line int, n int, PRIMARY KEY (agent, line), FOREIGN KEY (agent) REFERENCES agents (id) ON DELETE CASCADE ON UPDATE CASCADE);
    INSERT INTO keyed VALUES (1, 1, 10), (2, 2, 20); INSERT INTO keyless VALUES (1, 10), (2, 20), (3, 20);
    INSERT INTO lines_ VALUES (1, 1, 10), (2, 1, 20)""");
        // The last view has the store keep the columns that the actions change.
        Cli cli = new Cli(folder).withFlow("""
    CREATE MATERIALIZED VIEW of_keyed AS SELECT n FROM keyed; CREATE MATERIALIZED VIEW of_keyless AS SELECT n FROM keyless;
    SET lockstep.ignore_cascades = on; CREATE MATERIALIZED VIEW of_lines_ AS SELECT n FROM lines_;
    CREATE MATERIALIZED VIEW agents_seen AS SELECT agent FROM keyed UNION SELECT agent FROM keyless""");
        cli.catchUp(database.url());

        database.execute("""
    DELETE FROM agents WHERE id = 1; UPDATE agents SET id = 9 WHERE id = 2; INSERT INTO agents VALUES (1);
    UPDATE keyed SET n = n + 1; UPDATE keyless SET n = 11 WHERE n = 10; DELETE FROM keyless WHERE agent = 9;
    INSERT INTO lines_ VALUES (1, 1, 12); UPDATE lines_ SET n = 22 WHERE agent = 9""");
        cli.catchUp(database.url());

        for (String table : List.of("keyed", "keyless", "lines_")) {
            assertThat(cli.jsonLines("show", "of_" + table).stream().map(row -> String.valueOf(row.get("n"))))
                    .containsExactlyInAnyOrderElementsOf(database.column("SELECT n FROM " + table));
            assertThat(cli.revisions("of_" + table))
                    .allMatch(revision -> revision.commit().get("repair") == null);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"--routines", "--databases", "--compact"})
    void aFlowCanHoldADumpAsItIs(String option) throws IOException {
        String view = "CREATE MATERIALIZED VIEW v AS SELECT p.*, \"a`b\" FROM people p, \"it's \"\"odd\"\"\";";
        String dump = DATABASE.dump(option);
        Cli cli = new Cli(folder).withFlow(dump + view);

        assertThat(cli.call("explain", cli.flow()).succeeded().out())
                .contains(
                        "id bigint, name varchar(20), code varchar(9), mood people_mood, born timestamp(3), nick text, a`b integer");
        cli.withFlow(dump.replace("\n", "\r\n")
                + "CREATE MATERIALIZED VIEW v AS SELECT DISTINCT name FROM people; CREATE MATERIALIZED VIEW w AS SELECT id FROM pets;"
                + "CREATE MATERIALIZED VIEW x AS SELECT id FROM people ORDER BY nick LIMIT 1");
        assertThat(cli.call("doctor", cli.flow()).out())
                .contains("lockstep.exact_text", "lockstep.ignore_cascades", "3 errors");
    }

    @Test
    void aServerKnowsItsTablesBetterThanItsDump() throws IOException {
        ScratchMySql.Database database = DATABASE.server().createDatabase();
        database.execute(
                "CREATE TABLE flags (bits bit(10)); INSERT INTO flags VALUES (513); CREATE TABLE unread (id int) ENGINE = MyISAM");
        Cli cli = new Cli(folder).withFlow(database.dump() + "CREATE MATERIALIZED VIEW v AS SELECT bits FROM flags");

        cli.catchUp(database.url());

        assertThat(cli.jsonLines("show", "v")).containsExactly(Map.of("bits", 513));
    }

    @Test
    void aUuidInEventsCannotBeReadButItsTableCan() throws IOException {
        String dump =
                "CREATE TABLE `t` (`id` uuid NOT NULL, `n` int(11) DEFAULT NULL, PRIMARY KEY (`id`)) ENGINE=InnoDB;";
        Cli cli = new Cli(folder);

        cli.withFlow(dump + "CREATE MATERIALIZED VIEW v AS SELECT n FROM t")
                .call("doctor", cli.flow())
                .succeeded();
        assertThat(cli.withFlow(dump + "CREATE MATERIALIZED VIEW v AS SELECT id FROM t")
                        .call("doctor", cli.flow())
                        .out())
                .contains("Debezium garbles", "1 error");
    }
}
