package dev.lockstep.system.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.cli.Json;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.testing.ScratchMySql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** DDL stops exactly the views that it would make wrong, even when the store is far behind. Each case has a table of its own. */
class MySqlSchemaChangesTest {
    /** The statements, then the views that fail. View {@code a} reads the column a, {@code b} reads b, and {@code id} the key.
     * One with a question mark fails only on a server that does not log cascades. With {@code repair}, the others get one.
     * With {@code retyped}, those get one whose column has another type. */
    private static final String CASES = """
    ALTER TABLE @ ADD c int DEFAULT 5 FIRST, ADD d varchar(3) AFTER id, ADD INDEX (a) |
    ALTER TABLE @ ADD (c int, d text); ALTER TABLE @ DROP c, CHANGE d e blob AFTER a |
    ALTER TABLE @ MODIFY a integer DEFAULT 3 COMMENT 'first, after' AFTER b |
    ALTER TABLE @ ENGINE=InnoDB, ALGORITHM=COPY, COMMENT='x'; OPTIMIZE TABLE @; CREATE INDEX i ON @ (a); DROP INDEX i ON @ |
    ALTER TABLE @ ALTER a SET DEFAULT 1; CREATE TABLE IF NOT EXISTS @ (x int); CREATE TABLE @_copy LIKE @; DROP TABLE @_copy |
    ALTER TABLE @ PARTITION BY HASH (id) PARTITIONS 2 |
    ALTER TABLE @ DEFAULT CHARSET latin1 |
    ALTER TABLE @ ADD CONSTRAINT @_k FOREIGN KEY (a) REFERENCES parent (id); ALTER TABLE @ DROP FOREIGN KEY @_k, ADD c int FIRST |
    ALTER TABLE @ ADD CONSTRAINT @_c CHECK (a > 0); ALTER TABLE @ DROP CONSTRAINT @_c |
    SET sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI_QUOTES'; ALTER TABLE "@" ADD "c" int COMMENT '\\' FIRST |
    MySQL ALTER TABLE @ ADD INDEX ((a + 1)), ADD j json, ADD INDEX ((CAST(j AS UNSIGNED ARRAY))) |
    MariaDB ALTER TABLE @ ADD t text, ADD UNIQUE (t) |
    MariaDB SET STATEMENT lock_wait_timeout = 5 FOR ALTER ONLINE TABLE @ WAIT 1 DROP IF EXISTS c, ADD IF NOT EXISTS a int FIRST |
    ALTER TABLE @ MODIFY b enum('y','x') | retyped
    ALTER TABLE @ DROP COLUMN A | repair a
    ALTER TABLE @ DROP a, ADD a int AFTER id | repair
    ALTER TABLE @ CHANGE a b int, CHANGE b a enum('x','y') | retyped
    UPDATE @ SET a = NULL; ALTER TABLE @ MODIFY a int AUTO_INCREMENT, ADD INDEX (a) | repair
    ALTER TABLE @ MODIFY id int AUTO_INCREMENT | repair
    ALTER TABLE @ CONVERT TO CHARACTER SET latin1 | repair
    ALTER TABLE @ MODIFY id varchar(9) NOT NULL | repair
    ALTER TABLE @ ENGINE = MyISAM | id a b
    ALTER TABLE @ ADD FOREIGN KEY (a) REFERENCES parent (id) ON DELETE CASCADE | ?id ?a ?b
    ALTER TABLE @ ADD FOREIGN KEY (a) REFERENCES parent (id) ON UPDATE CASCADE | ?a
    INSERT INTO parent VALUES (8); UPDATE @ SET a = 8; ALTER TABLE @ ADD FOREIGN KEY (a) REFERENCES parent (id) ON DELETE SET NULL; DELETE FROM parent WHERE id = 8 | ?a
    ALTER TABLE @ PARTITION BY HASH (id) PARTITIONS 2; ALTER TABLE @ TRUNCATE PARTITION p1 | repair
    CREATE TABLE @_p LIKE @; ALTER TABLE @_p PARTITION BY HASH (id) PARTITIONS 1; ALTER TABLE @_p EXCHANGE PARTITION p0 WITH TABLE @ | repair
    CREATE TABLE @_new LIKE @; RENAME TABLE @ TO @_old, @_new TO @; INSERT INTO @ VALUES (9, 9, 'x') | repair
    CREATE TABLE @_new LIKE @; ALTER TABLE @_new ADD FOREIGN KEY (a) REFERENCES parent (id) ON DELETE SET NULL; RENAME TABLE @ TO @_old, @_new TO @ | repair ?a
    ALTER TABLE @ PARTITION BY LIST (id) (PARTITION p VALUES IN (1, 3, 4, 5)); ALTER TABLE @ REORGANIZE PARTITION p INTO (PARTITION p VALUES IN (3, 4, 5)) | repair
    DROP TABLE @; CREATE TABLE @ (id bigint, a int, b int) | repair
    DROP TABLE @; CREATE TABLE @ (id int PRIMARY KEY) | repair a b
    SET sql_log_bin = 0; ALTER TABLE @ ADD c text FIRST | repair
    MariaDB ALTER IGNORE TABLE @ ADD UNIQUE (a) | repair
    MariaDB SET binlog_alter_two_phase = ON; ALTER TABLE @ ADD c int FIRST, ALGORITHM = COPY |
    """;

    private static final List<String> COLUMNS = List.of("id", "a", "b");

    @TempDir
    Path folder;

    private final ScratchMySql.Database database = ScratchMySql.shared().createDatabase();

    @Test
    void aViewFailsOnlyIfWhatItReadsIsGone() throws IOException {
        String own = database.server().isMariaDb() ? "MariaDB " : "MySQL ";
        boolean logsCascades =
                database.column("SHOW VARIABLES WHERE variable_name = 'innodb_native_foreign_keys' AND value = 'OFF'")
                                .size()
                        == 1;
        List<String> cases = CASES.lines()
                .map(line -> line.replaceAll(logsCascades ? "\\?\\w+" : "\\?", ""))
                .map(line -> line.replace(own, ""))
                .filter(line -> !line.startsWith("M"))
                .toList();
        database.execute("CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent VALUES (7)");
        StringBuilder flow = new StringBuilder();
        for (int i = 0; i < cases.size(); i++) {
            database.execute(
                    "CREATE TABLE @ (id int PRIMARY KEY, a int, b enum('x','y')); INSERT INTO @ VALUES (1, 7, 'y'), (2, 7, 'x')"
                            .replace("@", "t" + i));
            for (String column : COLUMNS) {
                flow.append("CREATE MATERIALIZED VIEW t%1$d_%2$s AS SELECT %2$s FROM t%1$d;".formatted(i, column));
            }
        }
        Cli cli = new Cli(folder).withFlow(flow.toString());
        cli.catchUp(database.url());

        for (int i = 0; i < cases.size(); i++) {
            database.execute(
                    ("UPDATE @ SET id = 3 WHERE id = 2;" + cases.get(i).split("\\|", -1)[0]).replace("@", "t" + i));
            database.execute("UPDATE t" + i + " SET id = 4 WHERE id = 3");
        }
        cli.call("run", cli.flow(), "--source", database.url(), "--until-idle").failedWith(ErrorCode.SCHEMA_CHANGED);
        // This run has only the stored definitions to go by.
        IntStream.range(0, cases.size()).forEach(i -> database.execute("UPDATE t" + i + " SET id = 5 WHERE id = 4"));
        cli.call("run", cli.flow(), "--source", database.url(), "--until-idle");

        Map<Object, Map<String, Object>> views = cli.call("status", "--format", "json")
                .out()
                .lines()
                .map(Json::object)
                .collect(Collectors.toMap(line -> line.get("view"), line -> line));
        assertThat(views.get("t" + cases.indexOf("ALTER TABLE @ DROP COLUMN A | repair a") + "_a")
                        .toString())
                .containsPattern("the column a of \\S+ was dropped");
        for (int i = 0; i < cases.size(); i++) {
            List<String> failing =
                    List.of(cases.get(i).split("\\|", -1)[1].strip().split(" ", -1));
            for (String column : COLUMNS) {
                String view = "t" + i + "_" + column;
                assertThat(views.get(view))
                        .as("%s after %s", column, cases.get(i))
                        .containsEntry("state", failing.contains(column) ? "failed" : "running");
                if (!failing.contains(column)) {
                    assertThat(cli.jsonLines("show", view).stream().map(row -> String.valueOf(row.get(column))))
                            .as("%s after %s", column, cases.get(i))
                            .containsExactlyInAnyOrderElementsOf(
                                    database.column("SELECT " + column + " FROM t" + i).stream()
                                            .map(String::valueOf)
                                            .toList());
                    assertThat(MySqlTransactionsTest.repairs(cli, view))
                            .as("%s after %s", column, cases.get(i))
                            .hasSize(
                                    failing.contains("repair")
                                                    || (failing.contains("retyped")
                                                            && cases.get(i).contains(" " + column + " "))
                                            ? 1
                                            : 0);
                }
            }
        }
    }

    @Test
    void nullsThatTheServerReplacesAreCopied() throws IOException {

        database.execute("CREATE TABLE t (id int PRIMARY KEY, seen timestamp NULL); INSERT INTO t VALUES (1, NULL)");
        Cli cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW v AS SELECT count(seen) AS n FROM t");
        cli.catchUp(database.url());

        database.execute(
                "SET explicit_defaults_for_timestamp = OFF, sql_mode = ''; ALTER TABLE t MODIFY seen timestamp");
        cli.catchUp(database.url());

        assertThat(database.column("SELECT count(seen) FROM t")).containsExactly("1");
        assertThat(cli.jsonLines("show", "v")).containsExactly(Map.of("n", 1));
    }

    @Test
    void aCollationThatCannotBeFollowedFailsOnlyTheViewsThatCompare() throws IOException {
        database.execute("CREATE TABLE t (name varchar(5) COLLATE utf8mb4_bin); INSERT INTO t VALUES ('a'), ('A')");
        Cli cli = new Cli(folder).withFlow("""
            CREATE MATERIALIZED VIEW grouped AS SELECT count(*) FROM t GROUP BY name;
            CREATE MATERIALIZED VIEW listed AS SELECT name FROM t""");
        cli.catchUp(database.url());

        database.execute("ALTER TABLE t MODIFY name varchar(5) COLLATE utf8mb4_czech_ci; INSERT INTO t VALUES ('b')");

        assertThat(cli.call("run", cli.flow(), "--source", database.url(), "--until-idle")
                        .err())
                .contains("VIEW_MAY_DIFFER", "lockstep.exact_text");
        assertThat(cli.status("grouped")).containsEntry("state", "failed");
        assertThat(cli.jsonLines("show", "listed")).hasSize(3);
    }

    @Test
    void aViewAddedAfterACascadeWasDroppedSeesWhatItDeleted() throws IOException {
        database.execute("""
            CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent VALUES (7), (8);
            CREATE TABLE t (id int PRIMARY KEY, a int, CONSTRAINT k FOREIGN KEY (a) REFERENCES parent (id) ON DELETE CASCADE);
            INSERT INTO t VALUES (1, 7), (2, 8)""");
        String flow = "SET lockstep.ignore_cascades = on; CREATE MATERIALIZED VIEW early AS SELECT id FROM t;";
        Cli cli = new Cli(folder).withFlow(flow);
        cli.catchUp(database.url());
        database.execute("DELETE FROM parent WHERE id = 8; ALTER TABLE t DROP FOREIGN KEY k");
        cli.catchUp(database.url());

        cli.withFlow(flow + "SET lockstep.ignore_cascades = off; CREATE MATERIALIZED VIEW late AS SELECT id FROM t")
                .catchUp(database.url());

        assertThat(cli.jsonLines("show", "late")).containsExactly(Map.of("id", 1));
    }

    @Test
    void aRepairEndsWhileTheApplicationGoesOnWritingANewLabel() throws IOException {
        database.execute("""
            CREATE TABLE t (id int PRIMARY KEY, a int, b enum('x')); INSERT INTO t VALUES (1, 0, 'x');
            CREATE TABLE twin (id int PRIMARY KEY, a int, b enum('x', 'y')); INSERT INTO twin VALUES (1, 0, 'x');
            CREATE TABLE digits (d int); INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
            INSERT INTO twin SELECT 2 + p.d + 10 * q.d + 100 * r.d + 1000 * s.d, 0, 'x' FROM digits p, digits q, digits r, digits s;
            CREATE TABLE writing (id int); INSERT INTO writing VALUES (1)""");
        Cli cli = new Cli(folder)
                .withFlow("CREATE MATERIALIZED VIEW a AS SELECT count(a) FROM t;"
                        + "CREATE MATERIALIZED VIEW b AS SELECT DISTINCT b FROM t");
        try (Cli.Background unused = cli.follow(database.url())) {
            cli.awaitRevision("b", 0);
            CompletableFuture<Void> application = CompletableFuture.runAsync(() -> {
                database.execute("RENAME TABLE t TO old, twin TO t");
                // Each change has the new label, and no snapshot can have it.
                String changes = "BEGIN; INSERT INTO t VALUES (0, 0, 'y'); DELETE FROM t WHERE id = 0; COMMIT;";
                while (!database.column("SELECT id FROM writing").isEmpty()) {
                    database.execute(changes.repeat(50));
                }
            });
            try {

                Cli.patiently().until(() -> cli.jsonLines("show", "a").equals(List.of(Map.of("count", 10_001))));
            } finally {
                database.execute("DELETE FROM writing");
                application.join();
            }
            assertThat(cli.status("b")).containsEntry("state", "running");
        }
    }

    /** The driver sends UTF-8 whatever the session claims, so to the server the bytes of é spell another name. */
    @Test
    void aTruncationThatCannotBeDecodedIsRepaired() throws IOException {
        String table = database.column("SELECT convert(convert(x'C3A9' USING hp8) USING utf8mb4)")
                .get(0);
        database.execute("CREATE TABLE `@` (id int PRIMARY KEY); INSERT INTO `@` VALUES (1), (2)".replace("@", table));
        Cli cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW ids AS SELECT id FROM \"" + table + "\"");
        cli.catchUp(database.url());

        database.execute("SET session_track_system_variables = ''; SET character_set_client = 'hp8'; TRUNCATE `é`");
        database.execute("INSERT INTO `" + table + "` VALUES (3)");
        cli.catchUp(database.url());

        assertThat(database.column("SELECT id FROM `" + table + "`")).containsExactly("3");
        assertThat(cli.jsonLines("show", "ids")).containsExactly(Map.of("id", 3));
        assertThat(MySqlTransactionsTest.repairs(cli, "ids")).hasSize(1);
    }

    @Test
    void aTableWithoutAKeyOutlivesAColumn() throws IOException {
        database.execute("CREATE TABLE t (a int, b int, c int); INSERT INTO t VALUES (1, 1, 1), (1, 2, 2), (2, 3, 3)");
        Cli cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW v AS SELECT a FROM t");
        cli.catchUp(database.url());
        database.execute(
                "ALTER TABLE t DROP b, RENAME COLUMN c TO d; DELETE FROM t WHERE d = 2; UPDATE t SET a = 5 WHERE d = 3");

        cli.catchUp(database.url());

        assertThat(cli.jsonLines("show", "v")).containsExactly(Map.of("a", 1), Map.of("a", 5));
        cli.call("verify", "--source", database.url()).succeeded();
    }
}
