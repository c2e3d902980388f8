package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.spi.Notices;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.testing.ScratchPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the fence makes of each kind of DDL: nothing, a new definition in place, a repair, or the loss of the table. */
class SchemaChangesTest {
    /** Each case gets a table and an enum of its own, whose names take the place of the signs @ and #. */
    private static final String TABLE = """
            CREATE TYPE # AS ENUM ('s', 'l');
            CREATE TABLE @ (a int, id int PRIMARY KEY, b int, c varchar(5) NOT NULL, at timestamp(0), size #, unread int);
            INSERT INTO @ VALUES (10, 1, 100, 'x', '2024-01-01', 's'), (20, 2, 200, 'y', NULL, 'l')""";

    @RegisterExtension
    final Rig rig = new Rig();

    private static String forCase(int number, String sql) {
        return sql.replace("@", "t" + number).replace("#", "e" + number);
    }

    /** Runs the cases during a stop, each after an ordinary change. Each step is a transaction. */
    private MemoryStore after(List<String> cases) {
        IntStream.range(0, cases.size()).forEach(number -> rig.execute(forCase(number, TABLE)));
        MemoryStore store = rig.store(IntStream.range(0, cases.size())
                .mapToObj(number -> "t" + number)
                .toArray(String[]::new));
        IntStream.range(0, cases.size()).forEach(number -> store.omit(number, "unread"));
        rig.catchUp(store);
        for (int number = 0; number < cases.size(); number++) {
            String steps = forCase(number, "UPDATE @ SET b = 101 WHERE id = 1;" + cases.get(number));
            Stream.of(steps.replace("%s", ReplicationSlot.nameOf(store.storeId()))
                            .split(";", -1))
                    .forEach(rig::execute);
        }
        return rig.catchUp(store);
    }

    private void assertKeptColumnsMirrored(MemoryStore store) {
        for (TypedTable table : store.tables()) {
            List<String> names = table.relation().schema().names();
            List<Integer> kept = IntStream.range(0, names.size())
                    .filter(column -> !table.omitted().contains(names.get(column)))
                    .boxed()
                    .toList();
            String columns = String.join(
                    ", ",
                    kept.stream()
                            .map(column -> "coalesce(" + names.get(column) + "::text, '<NULL>')")
                            .toList());
            assertThat(store.rows(table.number()))
                    .as("%s", table.name())
                    .map(row -> String.join("|", kept.stream().map(row::get).toList()))
                    .containsExactlyInAnyOrderElementsOf(
                            rig.database.column("SELECT concat_ws('|', " + columns + ") FROM " + table.name()));
        }
    }

    @Test
    void ddlThatLeavesTheStoredValuesReadsNothingAgain() {
        List<String> harmless = List.of(
                "ALTER TABLE @ ADD e int DEFAULT 1, ADD f float DEFAULT random(); UPDATE @ SET b = 1",
                "CREATE INDEX ON @ (b); ANALYZE @; GRANT SELECT (b), UPDATE ON @ TO PUBLIC; REINDEX TABLE @",
                "ALTER TABLE @ ALTER b SET DEFAULT 4, ALTER a SET NOT NULL, REPLICA IDENTITY FULL; DELETE FROM @ WHERE id = 2",
                "ALTER TABLE @ ALTER unread TYPE text; ALTER TABLE @ RENAME unread TO other; UPDATE @ SET b = 2",
                "TRUNCATE @; INSERT INTO @ (id, c) VALUES (3, 'z'); TRUNCATE @");
        List<String> redefining = List.of(
                "ALTER TABLE @ RENAME b TO bee; UPDATE @ SET bee = 7; ALTER TABLE @ RENAME bee TO cee",
                "ALTER TABLE @ DROP unread; ALTER TABLE @ RENAME b TO unread; UPDATE @ SET unread = 7",
                "ALTER TABLE @ RENAME id TO k; UPDATE @ SET k = 5 WHERE k = 2",
                "ALTER TABLE @ RENAME TO @_away; DELETE FROM @_away WHERE id = 2",
                "ALTER TABLE @ RENAME TO @_away; CREATE VIEW @ AS SELECT * FROM @_away; DELETE FROM @ WHERE id = 2",
                "ALTER TABLE @ ALTER c TYPE text, ALTER at TYPE timestamp; UPDATE @ SET c = 'rather long', at = '2024-01-01 00:00:00.5'",
                "ALTER TABLE @ ALTER c DROP NOT NULL; UPDATE @ SET c = NULL WHERE id = 2",
                "ALTER TYPE # ADD VALUE 'm' AFTER 's'; UPDATE @ SET size = 'm' WHERE id = 1; ALTER TYPE # ADD VALUE 'xl'",
                "CREATE DOMAIN #_b AS int; ALTER TABLE @ ALTER b TYPE #_b, ALTER c TYPE varchar(6); UPDATE @ SET b = 3",
                "ALTER TABLE @ DROP b; DELETE FROM @ WHERE id = 2");
        MemoryStore store =
                after(Stream.concat(harmless.stream(), redefining.stream()).toList());

        assertThat(store.repairs).isEmpty();
        assertThat(store.redefinitions)
                .map(TypedTable::number)
                .containsExactlyElementsOf(IntStream.range(harmless.size(), harmless.size() + redefining.size())
                        .boxed()
                        .toList());
        assertKeptColumnsMirrored(store);
    }

    @Test
    void anyOtherHoldsItsTableBeforeTheBacklogAndIsCopiedAsItIsNow() {
        List<List<String>> cases = Stream.of(
                        "b is now bigint | ALTER TABLE @ ALTER b TYPE bigint; UPDATE @ SET b = 5000000000",
                        "id is now text | ALTER TABLE @ ALTER id TYPE text",
                        "b was rewritten | ALTER TABLE @ ALTER b TYPE int USING b * 2",
                        "table was rewritten | ALTER TABLE @ ALTER c TYPE varchar(9) USING c || '!'",
                        "taken the name a | ALTER TABLE @ RENAME a TO x; ALTER TABLE @ RENAME b TO a; ALTER TABLE @ RENAME x TO b",
                        "b was dropped | ALTER TABLE @ DROP b; ALTER TABLE @ RENAME a TO first",
                        "a new key | ALTER TABLE @ DROP CONSTRAINT @_pkey, ADD PRIMARY KEY (a); UPDATE @ SET id = 3",
                        "altered back | ALTER TABLE @ ALTER c DROP NOT NULL; ALTER TABLE @ ALTER c SET NOT NULL",
                        "renamed back | ALTER TABLE @ RENAME TO away; ALTER TABLE away RENAME TO @",
                        "inherited | CREATE TABLE child () INHERITS (@); DROP TABLE child",
                        "label | ALTER TYPE # RENAME VALUE 's' TO 'small'",
                        "out of the publication | ALTER PUBLICATION %s DROP TABLE @; DELETE FROM @")
                .map(text -> List.of(text.split(" \\| ", 2)))
                .toList();
        MemoryStore store = after(cases.stream().map(each -> each.get(1)).toList());

        assertThat(store.repairs).zipSatisfy(cases, (repair, each) -> {
            assertThat(repair.cause()).contains(each.get(0));
            assertThat(repair.versions()).isOne();
        });
        assertThat(store.tables())
                .hasSameSizeAs(cases)
                .allMatch(table -> table.relation().equals(rig.table(table.tableName())));
        assertKeptColumnsMirrored(store);
    }

    @Test
    void aChangeThatOnlyTheStreamShowsIsRepairedFromThere() {
        MemoryStore store = after(
                List.of(
                        "ALTER TABLE @ DROP CONSTRAINT @_pkey, ADD PRIMARY KEY (a); UPDATE @ SET id = 3 - id;"
                                + "ALTER TABLE @ DROP CONSTRAINT @_pkey, ADD PRIMARY KEY (id)",
                        "ALTER TYPE # ADD VALUE 'm'; UPDATE @ SET size = 'm'; ALTER TYPE # RENAME VALUE 'm' TO 'xl'; ALTER TYPE # ADD VALUE 'm'"));

        assertThat(store.repairs).map(MemoryStore.Repair::versions).containsExactly(2, 3);
        assertKeptColumnsMirrored(store);
    }

    @Test
    void aTableThatCannotBeFollowedIsGivenUpAloneWithTheReason() {
        MemoryStore store = after(List.of(
                "DROP TABLE @",
                "CREATE TABLE child () INHERITS (@)",
                "DELETE FROM @",
                "ALTER TABLE @ RENAME TO @_away; CREATE VIEW @ AS SELECT * FROM @_away WHERE id = 1"));

        assertThat(store.refusals.get(0).code()).isEqualTo(ErrorCode.SCHEMA_CHANGED);
        assertThat(store.refusals.get(0)).hasMessageContaining("it was dropped");
        assertThat(store.refusals.get(1)).hasMessageContaining("inheritance parent");
        assertThat(store.refusals.get(3)).hasMessageContaining("a view has no change stream");
        assertThat(store.rows(2)).isEmpty();
        assertThat(rig.published()).containsExactly("t2");
    }

    @Test
    void aTableLeavesThePublicationWhileItHasNoKeySoThatItsUpdatesWork() {
        rig.execute("CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 1)");
        MemoryStore store = rig.capture("t");
        Rig.Following following = rig.follow(store);
        rig.awaitStreaming();

        rig.execute("ALTER TABLE t DROP CONSTRAINT t_pkey");
        rig.awaitNotice("has no key");
        Rig.eventually(() -> assertThat(rig.published()).isEmpty());
        rig.execute("UPDATE t SET n = 2");
        rig.execute("ALTER TABLE t ADD PRIMARY KEY (n)");

        Rig.eventually(
                () -> assertThat(store.tables()).map(TypedTable::relation).containsExactly(rig.table("t")));
        following.stop();
        rig.assertMirrored(store);
    }

    @Test
    void ddlThatWaitedForACopyHasTheTableCopiedAgain() {
        rig.execute("""
                CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t SELECT generate_series(1, 100), 1;
                CREATE TABLE other (id int PRIMARY KEY)""");
        MemoryStore store = rig.capture("other");
        store.want(rig.table("t"));
        AtomicBoolean hasMigrated = new AtomicBoolean();
        // The notice comes on the follower's thread, after the snapshot was taken and before its rows are stored.
        Notices migrating = notice -> {
            if (notice.startsWith("Taking a snapshot") && !hasMigrated.getAndSet(true)) {
                rig.execute("ALTER TABLE t ALTER n TYPE bigint USING 7");
            }
        };
        PostgresAddress address = PostgresAddress.parse(rig.database.url());
        try (PostgresSource source = new PostgresSource(address, migrating, Rig.QUICK)) {
            source.run(store, true);
        }

        assertThat(store.flushed()).hasSize(2);
        assertThat(store.rows(1)).hasSize(100).allMatch(row -> row.get(1).equals("7"));
    }

    @Test
    void aMigrationThatHoldsItsLocksHoldsUpNoOtherTable() throws SQLException {
        rig.execute("""
                CREATE TABLE parted (id int PRIMARY KEY, n int) PARTITION BY LIST (id); CREATE TABLE part PARTITION OF parted DEFAULT;
                CREATE TABLE other (id int PRIMARY KEY); INSERT INTO parted VALUES (1, 1)""");
        MemoryStore store = rig.capture("parted", "other");
        Rig.Following following = rig.follow(store);
        try (Connection open = rig.database.connect();
                Statement migration = open.createStatement()) {
            migration.execute("BEGIN; ALTER TABLE parted ALTER n TYPE int USING 7");
            rig.execute("TRUNCATE other; INSERT INTO other VALUES (1)");
            Rig.eventually(() -> assertThat(store.rows(1)).hasSize(1));
            migration.execute("COMMIT");
        }

        Rig.eventually(() -> assertThat(store.rows(0).get(0)).startsWith("1", "7"));
        following.stop();
    }

    @Test
    void aCommitThatIsStreamedBeforeItIsVisibleWaitsForTheLookToSeeIt() {
        try (ScratchPostgres server =
                ScratchPostgres.start(Map.of("synchronous_standby_names", "absent", "synchronous_commit", "local"))) {
            Rig own = new Rig(server.createDatabase());
            own.execute(
                    "CREATE TABLE t (id int PRIMARY KEY, n int); CREATE TABLE other (id int PRIMARY KEY); INSERT INTO t VALUES (1, 1)");
            MemoryStore store = own.capture("t", "other");
            Rig.Following following = own.follow(store);
            own.awaitStreaming();

            CompletableFuture<Void> commit = CompletableFuture.runAsync(
                    () -> own.execute(
                            "SET synchronous_commit = on; ALTER TABLE t ALTER n TYPE int USING 7; INSERT INTO other VALUES (1)"));
            own.awaitNotice("to become visible");
            assertThat(store.flushed()).hasSize(1);
            own.execute("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
            commit.join();

            Rig.eventually(() -> own.assertMirrored(store));
            following.stop();
            assertThat(store.repairs).singleElement().matches(repair -> repair.versions() == 1);
        }
    }
}
