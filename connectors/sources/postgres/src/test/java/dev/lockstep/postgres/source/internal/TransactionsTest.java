package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.postgres.source.internal.server.WalPosition;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each source transaction becomes one version, which equals the tables right after it. */
class TransactionsTest {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void everyKindOfTableAndChangeGivesOneVersionATransaction() {
        rig.execute("""
                CREATE TABLE keyed (code char(4) PRIMARY KEY, n int NOT NULL DEFAULT 9);
                CREATE TABLE keyless (n numeric, note text);
                ALTER TABLE keyless REPLICA IDENTITY FULL;
                CREATE TABLE indexed (id int PRIMARY KEY, mail text NOT NULL UNIQUE);
                ALTER TABLE indexed REPLICA IDENTITY USING INDEX indexed_mail_key;
                CREATE TABLE deferred (place int PRIMARY KEY DEFERRABLE, topic text);
                ALTER TABLE deferred REPLICA IDENTITY FULL;
                CREATE TABLE "Odd, ""name"".?" ("Id" int PRIMARY KEY, "é ""x"".y" text, id int);
                INSERT INTO keyed VALUES ('a', 1), ('b', 2);
                INSERT INTO keyless VALUES (2.5, 'x'), (2.50, 'x'), (2.5, 'x'), (NULL, NULL);
                INSERT INTO indexed VALUES (1, 'ann'), (2, 'bob');
                INSERT INTO deferred VALUES (1, 'roads'), (2, 'parks');
                """);
        MemoryStore store = rig.capture("keyed", "keyless", "indexed", "deferred", "Odd, \"name\".?");
        rig.assertMirrored(store);

        List<String> ids = new ArrayList<>();
        List<List<List<List<String>>>> states = new ArrayList<>();
        for (String transaction : List.of(
                "UPDATE keyed SET n = n + 1; INSERT INTO keyed VALUES ('c')",
                "UPDATE keyed SET code = 'z' WHERE code = 'a'; DELETE FROM keyed WHERE code = 'b'",
                "DELETE FROM keyless WHERE ctid = '(0,1)'; UPDATE keyless SET n = 1 WHERE n IS NULL",
                "UPDATE indexed SET id = 3 WHERE id = 1; UPDATE indexed SET mail = 'bea' WHERE id = 2",
                "DELETE FROM indexed WHERE id = 3",
                "UPDATE deferred SET place = place + 1",
                "INSERT INTO \"Odd, \"\"name\"\".?\" VALUES (1, 'odd', 2)",
                "INSERT INTO keyed VALUES ('d'); TRUNCATE keyed, keyless; INSERT INTO keyed VALUES ('d')",
                "INSERT INTO keyed VALUES ('e'); SAVEPOINT s; DELETE FROM keyed; ROLLBACK TO s",
                "INSERT INTO keyed VALUES ('f'); DELETE FROM keyed WHERE code = 'f'")) {
            ids.add(rig.commit(transaction));
            states.add(store.relations().stream().map(rig::rows).toList());
        }
        rig.catchUp(store);

        List<MemoryStore.Version> versions = store.flushed().stream().skip(1).toList();
        assertThat(versions).extracting(MemoryStore.Version::transaction).isEqualTo(ids);
        for (int version = 0; version < versions.size(); version++) {
            for (int table = 0; table < store.tables().size(); table++) {
                assertThat(store.rows(versions.get(version), table))
                        .containsExactlyInAnyOrderElementsOf(states.get(version).get(table));
            }
        }
    }

    @Test
    void versionsFollowCommitOrderAndCarryTheCommitTime() throws SQLException {
        rig.execute("CREATE TABLE notes (id int PRIMARY KEY, written timestamptz DEFAULT clock_timestamp())");
        MemoryStore store = rig.capture("notes");
        assertThat(store.rows(0)).isEmpty();
        try (Connection slow = rig.database.connect();
                Statement statement = slow.createStatement()) {
            statement.execute("BEGIN; INSERT INTO notes VALUES (1)");
            rig.execute("INSERT INTO notes VALUES (2)");
            rig.assertMirrored(rig.catchUp(store));
            statement.execute("INSERT INTO notes VALUES (3); COMMIT");
        }
        Instant afterCommit = Instant.now();
        rig.assertMirrored(rig.catchUp(store));

        assertThat(store.flushed()).hasSize(3);
        String written = rig.database
                .column("SELECT to_json(written) #>> '{}' FROM notes WHERE id = 3")
                .get(0);
        assertThat(store.flushed().get(2).time())
                .isBetween(OffsetDateTime.parse(written).toInstant(), afterCommit);
    }

    @Test
    void aTransactionLargerThanAGroupStaysWhole() {
        rig.execute("CREATE TABLE readings (n int, body text); ALTER TABLE readings REPLICA IDENTITY FULL");
        MemoryStore store = rig.capture("readings");
        rig.execute("INSERT INTO readings SELECT n, repeat('x', 1000) FROM generate_series(1, 20000) n");

        rig.assertMirrored(rig.catchUp(store));
        assertThat(store.flushed()).hasSize(2);
    }

    @Test
    void otherTablesAndMessagesMakeNoVersionAndTheSlotStillAdvances() {
        rig.execute("""
                CREATE TABLE quiet (id int PRIMARY KEY);
                CREATE TABLE busy (n int, "N" int)""");
        MemoryStore store = rig.capture("quiet");
        rig.execute("SELECT pg_logical_emit_message(false, 'application', 'outside')");
        rig.execute("SELECT pg_logical_emit_message(true, 'application', 'inside')");
        Rig.Following following = rig.follow(store);
        rig.awaitStreaming();
        rig.execute("INSERT INTO busy SELECT generate_series(1, 1000); UPDATE busy SET n = 0");
        String written = rig.database.column("SELECT pg_current_wal_lsn()").get(0);

        Rig.eventually(() -> assertThat(rig.database.column("SELECT confirmed_flush_lsn >= '" + written
                        + "' FROM pg_replication_slots WHERE database = current_database()"))
                .containsExactly("t"));
        assertThat(store.flushed()).hasSize(1);
        rig.execute("INSERT INTO quiet VALUES (1)");
        Rig.eventually(() -> rig.assertMirrored(store));
        following.stop();
    }

    @Test
    void aFlowWithNoTableRuns() {
        MemoryStore store = rig.capture();
        Optional<String> atSnapshot = store.position();

        assertThat(rig.catchUp(store).position()).isPresent().isNotEqualTo(atSnapshot);
        assertThat(store.flushed()).hasSize(1);
    }

    @Test
    void theStoreIsCalledOnlyByTheCallerAndNoThreadOutlivesTheRun() {
        rig.execute("CREATE TABLE notes (id int PRIMARY KEY)");
        MemoryStore store = rig.capture("notes");
        rig.execute("INSERT INTO notes VALUES (1)");
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        List<Thread> callers = new CopyOnWriteArrayList<>();
        store.beforeChange = () -> callers.add(Thread.currentThread());
        store.beforeFlush = store.beforeChange;
        rig.catchUp(store);

        assertThat(callers).containsOnly(Thread.currentThread());
        await().pollInSameThread()
                .untilAsserted(
                        () -> assertThat(Thread.getAllStackTraces().keySet()).isSubsetOf(before));
        assertThat(
                        rig.database.column(
                                "SELECT confirmed_flush_lsn - '0/0' FROM pg_replication_slots WHERE database = current_database()"))
                .containsExactly(Long.toString(
                        WalPosition.parse(store.position().orElseThrow()).lsn()));
        assertThat(rig.notices.get(rig.notices.size() - 1))
                .contains(rig.attachments().get(0), "disk", "lockstep detach");
    }
}
