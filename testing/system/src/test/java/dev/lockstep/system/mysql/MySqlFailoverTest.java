package dev.lockstep.system.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.testing.ScratchMySql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two servers take turns as the primary. The view keeps its identity, and is repaired only where the log cannot go on. */
class MySqlFailoverTest {
    private static final ScratchMySql FIRST = ScratchMySql.start(options(11));
    private static final ScratchMySql SECOND = ScratchMySql.start(options(12));

    @TempDir
    Path folder;

    private final ScratchMySql.Database first = new ScratchMySql.Database(FIRST, "shop");
    private final ScratchMySql.Database second = new ScratchMySql.Database(SECOND, "shop");
    private final String bothHosts = second.url().replace("/shop", ",127.0.0.1:" + FIRST.port() + "/shop");

    private static String[] options(int id) {
        return new String[] {
            "--server-id=" + id,
            "--log-slave-updates",
            "--skip-slave-start",
            "--loose-gtid-mode=ON",
            "--loose-enforce-gtid-consistency",
            "--sync-binlog=1",
            "--innodb-flush-log-at-trx-commit=1"
        };
    }

    @AfterAll
    static void stopServers() {
        FIRST.close();
        SECOND.close();
    }

    private static void replicate(ScratchMySql.Database replica, ScratchMySql.Database primary) {
        String change = FIRST.isMariaDb()
                ? "SET GLOBAL gtid_slave_pos = @@gtid_binlog_pos; CHANGE MASTER TO MASTER_HOST='127.0.0.1', MASTER_USER='root', MASTER_PORT=%d, MASTER_USE_GTID=slave_pos"
                : "CHANGE REPLICATION SOURCE TO SOURCE_HOST='127.0.0.1', SOURCE_USER='root', SOURCE_PORT=%d, SOURCE_AUTO_POSITION=1";
        new ScratchMySql.Database(replica.server(), "")
                .execute("SET GLOBAL read_only = ON;"
                        + change.formatted(primary.server().port()) + "; START REPLICA");
    }

    private static void promote(ScratchMySql.Database replica) {
        replica.execute("STOP REPLICA; RESET REPLICA ALL; SET GLOBAL read_only = OFF");
    }

    private static void awaitEntry(ScratchMySql.Database replica, int n) {
        Cli.patiently()
                .ignoreExceptions()
                .until(() -> replica.column("SELECT n FROM entries").contains("" + n));
    }

    private static void awaitEntry(Cli cli, int n) {
        Cli.patiently().until(() -> cli.jsonLines("show", "v").contains(Map.of("n", n)));
    }

    /** Each revision's rows, with a star after those of a repair. */
    private static List<String> states(Cli cli) {
        List<Map<String, Object>> rows = new ArrayList<>();
        return cli.revisions("v").stream()
                .map(revision -> {
                    revision.applyTo(rows);
                    return rows.stream().map(row -> "" + row.get("n")).sorted().collect(joining())
                            + (revision.commit().get("repair") == null ? "" : "*");
                })
                .toList();
    }

    /** The table has no key, so a transaction that is read twice shows. */
    @Test
    void theViewFollowsTheWritableHostWithNoLossAndNoRepeat() throws IOException {
        replicate(second, first);
        new ScratchMySql.Database(FIRST, "")
                .execute("CREATE DATABASE shop; CREATE TABLE shop.entries (n int); CREATE TABLE shop.late (n int)");
        String flow = "CREATE MATERIALIZED VIEW v AS SELECT n FROM entries;";
        Cli cli = new Cli(folder).withFlow(flow);
        cli.catchUp(bothHosts);
        Object identity = cli.revisions("v").get(0).commit().get("identity");

        // The primary dies while the engine is stopped, and behind. The replica's files end elsewhere than the
        // primary's.
        String tag = FIRST.isMariaDb() ? "SET gtid_domain_id = 7;" : "SET gtid_next = 'AUTOMATIC:ops';";
        first.execute("FLUSH BINARY LOGS; FLUSH BINARY LOGS; ALTER TABLE entries ADD a int FIRST;" + tag
                + "INSERT INTO late VALUES (1)");
        first.execute("INSERT INTO entries (n) VALUES (1)");
        cli.catchUp(bothHosts);
        first.execute("ALTER TABLE entries ADD b int FIRST; INSERT INTO entries (n) VALUES (2)");
        awaitEntry(second, 2);
        FIRST.kill();
        promote(second);
        second.execute("FLUSH BINARY LOGS; INSERT INTO entries (n) VALUES (3)");
        cli.call("verify", "--source", bothHosts).succeeded();
        assertThat(states(cli)).containsExactly("", "1", "12", "123");

        // A planned switch back, beside a running engine. The former primary stays up, and replicates nothing.
        FIRST.crashAndRestart(options(11));
        replicate(first, second);
        try (Cli.Background engine = cli.follow(bothHosts)) {
            second.execute("INSERT INTO entries (n) VALUES (4)");
            awaitEntry(cli, 4);
            awaitEntry(first, 4);
            second.execute("SET GLOBAL read_only = ON");
            promote(first);
            first.execute("INSERT INTO entries (n) VALUES (5)");
            awaitEntry(cli, 5);
            cli.withFlow(flow + "CREATE MATERIALIZED VIEW w AS SELECT n FROM late")
                    .call("activate", cli.flow())
                    .succeeded();
            cli.awaitRevision("w", 0);
            cli.call("verify", "--source", bothHosts).succeeded();

            // The replica that takes over has never had the last transaction.
            FIRST.kill();
            second.execute("SET GLOBAL read_only = OFF; INSERT INTO entries (n) VALUES (6)");
            awaitEntry(cli, 6);
            second.execute("INSERT INTO entries (n) VALUES (7)");
            awaitEntry(cli, 7);
            engine.stop().succeeded();
        }
        // The late snapshot is a revision too.
        assertThat(states(cli)).containsExactly("", "1", "12", "123", "1234", "12345", "12345", "12346*", "123467");
        assertThat(MySqlTransactionsTest.repairs(cli, "v"))
                .singleElement()
                .asString()
                .contains("lacks transactions");
        assertThat(cli.revisions("v"))
                .allMatch(revision -> identity.equals(revision.commit().get("identity")));
    }
}
