package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import java.sql.Connection;
import java.sql.Statement;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Partitions may come and go while they are empty. One that does so with rows has its table repaired. */
class PartitionsTest {
    private static final String FARES = """
            CREATE TABLE fares (id int, year int, cents int, PRIMARY KEY (id, year)) PARTITION BY LIST (year);
            CREATE TABLE y1 PARTITION OF fares FOR VALUES IN (1);
            CREATE TABLE y2 PARTITION OF fares FOR VALUES IN (2);
            CREATE TABLE spare (cents int, year int NOT NULL, id int NOT NULL);
            INSERT INTO fares VALUES (1, 1, 10), (2, 2, 20);""";

    @RegisterExtension
    final Rig rig = new Rig();

    private MemoryStore after(String steps) {
        rig.execute(FARES);
        MemoryStore store = rig.capture("fares");
        Stream.of(steps.split(";", -1)).forEach(rig::execute);
        return rig.catchUp(store);
    }

    @Test
    void emptyPartitionsComeAndGo() {
        MemoryStore store = after("""
                ALTER TABLE fares ATTACH PARTITION spare FOR VALUES IN (3); INSERT INTO fares VALUES (3, 3, 30), (4, 3, 40);
                CREATE TABLE rest PARTITION OF fares DEFAULT; UPDATE fares SET year = 9 WHERE id = 3;
                TRUNCATE y1; DROP TABLE y1; ALTER TABLE y2 RENAME TO older; UPDATE fares SET cents = 0""");

        assertThat(store.losses).isEmpty();
        assertThat(store.alterations).isEmpty();
        assertThat(store.repairs).hasSize(rig.isVersion14() ? 1 : 0);
        rig.assertMirrored(store);
        assertThat(TableOrigin.of(store.tables().get(0)).partitions())
                .hasSize(3)
                .doesNotContainValue(TableOrigin.UNCOUNTED);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            dropped or detached | DROP TABLE y1
            dropped or detached | ALTER TABLE fares DETACH PARTITION y1 CONCURRENTLY
            attached again      | ALTER TABLE fares DETACH PARTITION y1; UPDATE y1 SET cents = 0; ALTER TABLE fares ATTACH PARTITION y1 FOR VALUES IN (1)
            attached with rows  | INSERT INTO spare VALUES (0, 3, 3); ALTER TABLE fares ATTACH PARTITION spare FOR VALUES IN (3); INSERT INTO fares VALUES (4, 3)
            attached with rows  | INSERT INTO spare VALUES (0, 3, 3); ALTER TABLE fares ATTACH PARTITION spare FOR VALUES IN (3); DELETE FROM spare
            may have been       | CREATE TABLE y3 PARTITION OF fares DEFAULT; INSERT INTO fares VALUES (3, 3); DROP TABLE y3
            """)
    void aPartitionThatComesOrGoesWithRowsHoldsItsTableBeforeAnyWrongVersion(String reason, String steps) {
        MemoryStore store = after(steps + "; UPDATE fares SET cents = 1");

        assertThat(store.repairs)
                .singleElement()
                .matches(repair -> repair.versions() == 1 && repair.cause().contains(reason));
        assertThat(store.tables()).hasSize(1);
        rig.assertMirrored(store);
    }

    @Test
    void aRunningStreamRepairsATableThatLosesAPartitionWithRows() {
        MemoryStore store = after("SELECT");
        Rig.Following following = rig.follow(store);
        rig.awaitStreaming();

        rig.execute("DROP TABLE y1");

        Rig.eventually(() -> assertThat(store.rows(0)).hasSize(1));
        following.stop();
        assertThat(store.repairs).hasSize(1);
    }

    @Test
    void aPartitionedTableJoinsAStreamAndGainsPartitionsUnderLoad() throws Exception {
        rig.execute(FARES);
        MemoryStore store = rig.capture("y1");
        Rig.Following following = rig.follow(store);
        store.want(rig.table("fares"));
        Rig.eventually(() -> assertThat(store.wanted()).isEmpty());

        rig.execute("CREATE TABLE rest PARTITION OF fares DEFAULT");
        try (Connection connection = rig.database.connect();
                Statement statement = connection.createStatement()) {
            for (int id = 0; !isCounted(store, 3); id++) {
                assertThat(store.repairs).isEmpty();
                assertThat(following.run()).isNotDone();
                statement.execute("INSERT INTO fares VALUES (" + id + ", 5); SELECT pg_sleep(0.002)");
            }
        }
        following.stop();
        rig.execute("TRUNCATE y1");

        rig.assertMirrored(rig.catchUp(store));
        assertThat(store.tables()).hasSize(2);
    }

    private static boolean isCounted(MemoryStore store, int partitions) {
        return store.tables().stream()
                .map(table -> TableOrigin.of(table).partitions())
                .anyMatch(stamps -> stamps.size() == partitions && !stamps.containsValue(TableOrigin.UNCOUNTED));
    }

    @Test
    void aNewPartitionWithoutAKeyIsNotPublished() {
        rig.execute("""
                CREATE TABLE visits (day int) PARTITION BY LIST (day); CREATE TABLE d1 PARTITION OF visits FOR VALUES IN (1)""");
        rig.execute(Rig.refusal(ErrorCode.REPLICA_IDENTITY_MISSING, () -> rig.requireCapturable("visits"))
                .facts()
                .get(Fact.REMEDY));
        MemoryStore store = rig.capture("visits");

        rig.execute("CREATE TABLE d2 PARTITION OF visits FOR VALUES IN (2); INSERT INTO visits VALUES (2)");

        assertThat(rig.database.column("UPDATE visits SET day = 2 RETURNING day"))
                .containsExactly("2");
        assertThat(rig.catchUp(store).refusals.get(0).facts().get(Fact.REMEDY)).contains("d2 REPLICA IDENTITY FULL");
        assertThat(store.repairs.get(0).cause()).contains("primary key");
    }
}
