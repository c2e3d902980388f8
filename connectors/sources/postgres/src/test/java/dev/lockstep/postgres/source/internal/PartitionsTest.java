package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.catalog.DeadCatalogRows;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.testing.ScratchPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Partitions come and go. No version that a view could publish is wrong, and only the partitions concerned are repaired. */
class PartitionsTest {
    private static final String FARES = """
            CREATE TABLE fares (id int, year int, cents int, PRIMARY KEY (id, year)) PARTITION BY LIST (year);
            CREATE TABLE y1 PARTITION OF fares FOR VALUES IN (1);
            CREATE TABLE y2 PARTITION OF fares FOR VALUES IN (2);
            CREATE TABLE spare (cents int, year int CHECK (year = 3), id int, PRIMARY KEY (id, year));
            INSERT INTO fares VALUES (1, 1, 10), (2, 2, 20);
            INSERT INTO spare VALUES (30, 3, 3);""";

    /** Each line follows on those above it. It has a part of the repair's cause, or nothing, and then transactions. */
    private static final String STORY = """
            | CREATE TABLE rest PARTITION OF fares DEFAULT; INSERT INTO fares VALUES (9, 9, 90) | UPDATE fares SET year = 8 WHERE id = 1
            | CREATE TABLE y4 PARTITION OF fares FOR VALUES IN (4) PARTITION BY HASH (id) \
                | CREATE TABLE y4a PARTITION OF y4 FOR VALUES WITH (MODULUS 1, REMAINDER 0) | INSERT INTO fares VALUES (4, 4, 40)
            | ALTER TABLE y2 RENAME TO older | TRUNCATE y4a | INSERT INTO fares VALUES (1, 1, 10), (4, 4, 40)
            dropped or detached | INSERT INTO fares VALUES (11, 1, 0) | DROP TABLE y1 | INSERT INTO fares VALUES (1, 1, 11)
            added and removed again \
                | CREATE TABLE brief (LIKE fares); INSERT INTO brief VALUES (5, 5, 50); ALTER TABLE fares ATTACH PARTITION brief FOR VALUES IN (5) \
                | UPDATE y4 SET cents = 41 | DROP TABLE brief
            spare was attached | ALTER TABLE fares ATTACH PARTITION spare FOR VALUES IN (3) | DELETE FROM spare | INSERT INTO fares VALUES (3, 3, 0)
            y5 was attached \
                | CREATE TABLE y5 (LIKE fares); INSERT INTO y5 VALUES (5, 5, 50); ALTER TABLE fares ATTACH PARTITION y5 FOR VALUES IN (5)
            dropped or detached | ALTER TABLE fares DETACH PARTITION y4 | UPDATE y4 SET cents = -1
            y4a was attached | ALTER TABLE fares ATTACH PARTITION y4 FOR VALUES IN (4)
            attached again \
                | ALTER TABLE fares DETACH PARTITION y5; UPDATE y5 SET cents = 0; ALTER TABLE fares ATTACH PARTITION y5 FOR VALUES IN (5)
            y6a was attached \
                | CREATE TABLE y6 (LIKE fares) PARTITION BY LIST (id); CREATE TABLE y6a PARTITION OF y6 FOR VALUES IN (6); INSERT INTO y6 VALUES (6, 6, 60) \
                | ALTER TABLE fares ATTACH PARTITION y6 FOR VALUES IN (6)
            | CREATE TABLE y6b PARTITION OF y6 DEFAULT | INSERT INTO fares VALUES (66, 6, 0)
            older was rewritten | ALTER TABLE older SET UNLOGGED | INSERT INTO fares VALUES (22, 2, 0) | ALTER TABLE older SET LOGGED
            y7 is new | CREATE UNLOGGED TABLE y7 PARTITION OF fares FOR VALUES IN (7); INSERT INTO y7 VALUES (7, 7, 70); ALTER TABLE y7 SET LOGGED
            | ALTER TABLE fares ADD note text | CREATE TABLE y10 PARTITION OF fares FOR VALUES IN (10) | TRUNCATE y10
            y11 is new \
                | CREATE UNLOGGED TABLE y11 PARTITION OF fares FOR VALUES IN (11); INSERT INTO y11 VALUES (1, 11); ALTER TABLE y11 SET LOGGED \
                | TRUNCATE y11 | ALTER TABLE fares DROP note
            dropped or detached | DROP TABLE rest | CREATE TABLE y9 PARTITION OF fares FOR VALUES IN (9) | INSERT INTO fares VALUES (9, 9, 91)
            dropped or detached | ALTER TABLE fares DETACH PARTITION y9 CONCURRENTLY | UPDATE y9 SET cents = -1
            may have been a partition \
                | CREATE TABLE y0 PARTITION OF fares FOR VALUES IN (0); INSERT INTO fares VALUES (0, 0, 5) | UPDATE fares SET cents = 7 | DROP TABLE y0
            """;

    @RegisterExtension
    final Rig rig = new Rig();

    /** What the table held after each transaction. */
    private final Map<String, List<List<String>>> truth = new HashMap<>();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyKindOfChangeLeavesEachVersionRightOrHeld(boolean isRunning) {
        rig.execute(FARES);
        Relation fares = rig.table("fares");
        MemoryStore store = rig.capture("fares");
        Rig.Following following = isRunning ? rig.follow(store) : null;

        for (String line : STORY.lines().toList()) {
            List<String> parts =
                    Stream.of(line.split("\\|", -1)).map(String::strip).toList();
            int repairs = store.repairs.size();
            parts.stream().skip(1).forEach(transaction -> commit(fares, transaction));
            commit(fares, "UPDATE fares SET cents = cents + 1");
            if (isRunning) {
                Rig.eventually(() -> assertSettled(store));
            } else {
                assertSettled(rig.catchUp(store));
            }

            List<String> causes = store.repairs.stream()
                    .skip(repairs)
                    .map(MemoryStore.Repair::cause)
                    .toList();
            if (parts.get(0).isEmpty()) {
                assertThat(causes).as(line).isEmpty();
            } else if (!isRunning) {
                // A running source may see a state in between, and so give another cause.
                assertThat(causes).as(line).last().asString().contains(parts.get(0));
                // The catalog's dead rows may tell of a short-lived partition before its events do.
                assertThat(causes.subList(0, causes.size() - 1))
                        .as(line)
                        .isSubsetOf(
                                line.contains("y0") ? List.of("a partition was added and removed again") : List.of());
            }
        }
        if (isRunning) {
            following.stop();
        }

        assertEachVersionIsRightOrHeld(store);
        assertThat(store.wholeRepairs()).isEmpty();
    }

    /** Attaches a table with a row, writes beside it and detaches it, with no event of its own. */
    private void attachBriefly(Relation fares) {
        commit(fares, "ALTER TABLE fares ATTACH PARTITION spare FOR VALUES IN (3)");
        commit(fares, "UPDATE y2 SET cents = cents + 1");
        commit(fares, "ALTER TABLE fares DETACH PARTITION spare");
        commit(fares, "UPDATE y2 SET cents = cents + 1");
    }

    @Test
    void aTableThatComesAndGoesBetweenTwoLooksIsNoticedEachTime() {
        rig.execute(FARES);
        Relation fares = rig.table("fares");
        MemoryStore store = rig.capture("fares");
        Rig.Following following = rig.follow(store);
        rig.awaitStreaming();

        for (int round = 1; round <= 2; round++) {
            // The source's own thread runs the statements, so it takes no look among them.
            AtomicBoolean isDue = new AtomicBoolean(true);
            CompletableFuture<Void> done = new CompletableFuture<>();
            store.beforeFlush = () -> {
                if (isDue.getAndSet(false)) {
                    attachBriefly(fares);
                    done.complete(null);
                }
            };
            done.join();
            Rig.eventually(() -> assertSettled(store));
            assertThat(store.repairs).hasSize(round);
        }
        following.stop();

        assertEachVersionIsRightOrHeld(store);
    }

    /** An old snapshot keeps a dropped partition's dead row until the stop, and then lets it go. */
    @Test
    void aDeadRowThatIsClearedAwayDoesNotHideANewOne() throws SQLException {
        try (ScratchPostgres server = ScratchPostgres.start(Map.of())) {
            Rig own = new Rig(server.createDatabase());
            own.execute(FARES);
            MemoryStore store;
            try (Connection old = own.database.connect();
                    Statement reader = old.createStatement()) {
                reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT");
                own.execute("DROP TABLE y1");
                store = own.catchUp(own.capture("fares"));
                reader.execute("COMMIT");
            }
            TableOrigin origin = TableOrigin.of(store.tables().get(0));
            assertThat(origin.traces().formerChildren().stamps()).isNotEmpty();

            own.execute("VACUUM pg_inherits");
            try (PostgresSession session = PostgresSession.open(PostgresAddress.parse(own.database.url()))) {
                assertThat(new DeadCatalogRows(session).formerChildrenOf(origin.table()))
                        .isEmpty();
            }
            own.execute("ALTER TABLE fares ATTACH PARTITION spare FOR VALUES IN (3)");
            own.execute("UPDATE y2 SET cents = 0");
            own.execute("DROP TABLE spare");

            own.assertMirrored(own.catchUp(own.catchUp(store)));
            assertThat(store.repairs)
                    .singleElement()
                    .matches(repair -> repair.versions() == 1 && repair.cause().contains("added and removed again"));
        }
    }

    @Test
    void thePartitionsThatAnotherTableOrAnIndexLosesCostNoRepair() {
        rig.execute(FARES + """
                CREATE TABLE tolls (id int PRIMARY KEY) PARTITION BY LIST (id); CREATE TABLE t1 PARTITION OF tolls FOR VALUES IN (1)""");
        MemoryStore store = rig.capture("fares", "tolls");
        Rig.Following following = rig.follow(store);

        for (String step : List.of(
                "ALTER TABLE fares DETACH PARTITION y1",
                "DROP TABLE y1",
                "DROP TABLE t1; CREATE TABLE y4 PARTITION OF fares FOR VALUES IN (4)",
                "CREATE INDEX by_cents ON fares (cents)",
                "DROP INDEX by_cents",
                "ANALYZE fares")) {
            rig.commit(step + "; UPDATE y2 SET cents = cents + 1");
            Rig.eventually(() -> assertSettled(store));
        }
        following.stop();

        assertThat(rig.catchUp(store).repairs).map(MemoryStore.Repair::table).containsExactly(0, 1);
    }

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 1));
    }

    /** Unlike the story, it does not wait for a repair, so that DDL also strikes while partitions are copied. */
    @ParameterizedTest
    @MethodSource("seeds")
    void randomChangesBesideARunningSourceLeaveEachVersionRightOrHeld(int seed) {
        Random random = new Random(seed);
        rig.execute(
                "CREATE TABLE fares (id int, year int, cents int, PRIMARY KEY (id, year)) PARTITION BY LIST (year)");
        Relation fares = rig.table("fares");
        MemoryStore store = rig.capture("fares");
        truth.put("the snapshot", List.of());
        Rig.Following following = rig.follow(store);
        rig.awaitStreaming();
        // By year, whether its table is attached.
        Map<Integer, Boolean> tables = new HashMap<>();

        for (int step = 0; step < 100; step++) {
            int year = random.nextInt(4);
            String statement = random.nextInt(4) == 0 || !tables.containsKey(year)
                    ? randomDdl(random, year, tables)
                    : "INSERT INTO y# VALUES (" + step
                            + ", #, 0); UPDATE y# SET cents = cents + 1; DELETE FROM y# WHERE cents > 4";
            commit(fares, statement.replace("#", Integer.toString(year)));
            if (random.nextInt(25) == 0) {
                Rig.eventually(() -> assertSettled(store));
            }
        }
        Rig.eventually(() -> assertSettled(store));
        following.stop();

        assertEachVersionIsRightOrHeld(store);
    }

    private static String randomDdl(Random random, int year, Map<Integer, Boolean> tables) {
        Boolean isAttached = tables.get(year);
        int choice = random.nextInt(4);
        if (isAttached == null) {
            tables.put(year, choice > 0);
            return choice > 0
                    ? "CREATE TABLE y# PARTITION OF fares FOR VALUES IN (#)"
                    : "CREATE TABLE y# (LIKE fares); INSERT INTO y# VALUES (-1, #, 0)";
        }
        if (!isAttached) {
            tables.put(year, true);
            return "ALTER TABLE fares ATTACH PARTITION y# FOR VALUES IN (#)";
        }
        tables.put(year, choice > 1);
        if (choice == 0) {
            tables.remove(year);
        }
        return switch (choice) {
            case 0 -> "DROP TABLE y#";
            case 1 -> "ALTER TABLE fares DETACH PARTITION y#";
            case 2 -> "TRUNCATE y#";
            default ->
                "ALTER TABLE y# SET UNLOGGED; UPDATE y# SET cents = 2; ALTER TABLE y# SET LOGGED; UPDATE y# SET cents = 3";
        };
    }

    private void assertEachVersionIsRightOrHeld(MemoryStore store) {
        assertThat(store.flushed().stream().skip(1).filter(version -> !isHeld(version)))
                .isNotEmpty()
                .allSatisfy(version -> {
                    List<List<String>> rows = store.rows(version, 0);
                    if (version.transaction() == null) {
                        assertThat(truth.values())
                                .as("the states that a repair may show")
                                .anyMatch(state -> Set.copyOf(state).equals(Set.copyOf(rows)));
                    } else {
                        assertThat(rows)
                                .as(version.transaction())
                                .containsExactlyInAnyOrderElementsOf(truth.get(version.transaction()));
                    }
                });
    }

    private void commit(Relation table, String statements) {
        if (statements.endsWith("CONCURRENTLY")) {
            rig.execute(statements);
            truth.put(statements, rig.rows(table));
        } else {
            truth.put(rig.commit(statements), rig.rows(table));
        }
    }

    private void assertSettled(MemoryStore store) {
        assertThat(store.wanted()).isEmpty();
        assertThat(store.tables()).isNotEmpty();
        rig.assertMirrored(store);
    }

    private static boolean isHeld(MemoryStore.Version version) {
        return version.tables().get(0).stalePartitions().isPresent();
    }

    @ParameterizedTest
    @ValueSource(strings = {"fares, spare", "fares"})
    void droppingReadsNothingAndAttachingReadsOnlyThatPartition(String readable) {
        String role = rig.database.name() + "_reader";
        rig.execute(FARES + "CREATE PUBLICATION everything FOR ALL TABLES; CREATE ROLE " + role
                + " LOGIN REPLICATION; GRANT SELECT ON " + readable + " TO " + role);
        PostgresSource source =
                rig.source(rig.database.url().replace("//postgres@", "//" + role + "@") + "?publication=everything");
        MemoryStore store = rig.store("fares");
        source.run(store, true);
        awaitRowsRead("spare 0", "y1 1", "y2 1");

        rig.execute("ALTER TABLE fares DETACH PARTITION y1");
        rig.execute("INSERT INTO y1 VALUES (5, 1, 50)");
        rig.execute("INSERT INTO spare VALUES (40, 3, 4)");
        source.run(store, true);
        assertThat(store.rows(0)).hasSize(1);
        rig.execute("ALTER TABLE fares ATTACH PARTITION spare FOR VALUES IN (3)");
        source.run(store, true);

        awaitRowsRead("spare 2", "y1 1", "y2 1");
        assertThat(rig.notices)
                .containsOnlyOnce(
                        "Taking a snapshot of public.fares.",
                        "Removing stored rows of public.fares, with nothing read from the source: a partition was dropped or detached.",
                        "Copying only public.spare of public.fares: the partition public.spare was attached.");
        assertSettled(store);
    }

    /** A session reports all of its reads together, at the latest as it ends. */
    private void awaitRowsRead(String... counts) {
        Rig.eventually(() -> assertThat(rig.database.column("""
                SELECT relname || ' ' || seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables WHERE relname <> 'fares' ORDER BY 1""")).containsExactly(counts));
    }

    @Test
    void aPartitionIsCopiedWhileItAndTheOthersAreWritten() throws SQLException {
        rig.execute(FARES);
        MemoryStore store = rig.capture("y1");
        Rig.Following following = rig.follow(store);
        store.want(rig.table("fares"));
        Rig.eventually(() -> assertThat(store.wanted()).isEmpty());

        rig.execute("ALTER TABLE fares ATTACH PARTITION spare FOR VALUES IN (3)");
        try (Connection connection = rig.database.connect();
                Statement statement = connection.createStatement()) {
            for (int id = 10; store.repairs.isEmpty() || !store.wanted().isEmpty(); id++) {
                assertThat(following.run()).isNotDone();
                statement.execute("""
                        INSERT INTO fares VALUES (%d, 3, 0); UPDATE fares SET year = 1 WHERE id = %d;
                        UPDATE fares SET cents = cents + 1 WHERE id < 10; SELECT pg_sleep(0.002)""".formatted(id, id % 2 == 0 ? id - 1 : 0));
            }
        }
        following.stop();

        assertSettled(rig.catchUp(store));
        assertThat(store.repairs).hasSize(1);
        assertThat(store.tables()).hasSize(2);
    }

    @Test
    void aNewPartitionWithoutAKeyIsPublishedOnlyOnceItsRowsCanBeIdentified() {
        rig.execute("""
                CREATE TABLE visits (day int) PARTITION BY LIST (day); CREATE TABLE d1 PARTITION OF visits FOR VALUES IN (1)""");
        rig.execute(Rig.refusal(ErrorCode.REPLICA_IDENTITY_MISSING, () -> rig.requireCapturable("visits"))
                .facts()
                .get(Fact.REMEDY));
        MemoryStore store = rig.capture("visits");
        Rig.Following following = rig.follow(store);

        rig.commit("""
                CREATE TABLE d2 PARTITION OF visits FOR VALUES IN (2); ALTER TABLE d2 REPLICA IDENTITY FULL;
                INSERT INTO visits VALUES (1), (2), (2)""");
        Rig.eventually(() -> assertSettled(store));
        rig.commit("DROP TABLE d1; INSERT INTO visits VALUES (2)");
        Rig.eventually(() -> assertSettled(store));

        rig.execute("CREATE TABLE d3 PARTITION OF visits FOR VALUES IN (3); INSERT INTO visits VALUES (3)");
        rig.awaitNotice("REPLICA IDENTITY FULL");
        assertThat(rig.database.column("UPDATE visits SET day = 3 WHERE day = 3 RETURNING day"))
                .containsExactly("3");
        rig.execute("ALTER TABLE d3 REPLICA IDENTITY FULL");
        Rig.eventually(() -> assertSettled(store));
        rig.commit("UPDATE visits SET day = 2 WHERE day = 3");
        Rig.eventually(() -> assertSettled(store));
        following.stop();

        assertThat(store.wholeRepairs()).isEmpty();
    }
}
