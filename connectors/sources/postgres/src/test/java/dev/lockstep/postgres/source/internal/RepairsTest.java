package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rows that change with no event put their table on hold before any of the backlog is stored, and are copied again. */
class RepairsTest {
    /** The publication lists no table by name, so each of them can be made unlogged. */
    private static final String TABLES = """
            CREATE TABLE keyed (id int PRIMARY KEY, n int);
            CREATE TABLE toasted (id int PRIMARY KEY, n int, note text);
            CREATE TABLE bare (id int, n int); ALTER TABLE bare REPLICA IDENTITY FULL;
            CREATE TABLE parted (id int PRIMARY KEY, n int) PARTITION BY LIST (id);
            CREATE TABLE part PARTITION OF parted DEFAULT;
            CREATE TABLE other (id int PRIMARY KEY);
            INSERT INTO keyed VALUES (1, 10); INSERT INTO bare VALUES (1, 10); INSERT INTO parted VALUES (1, 10);
            ALTER TABLE keyed ADD late int DEFAULT 5;
            CREATE PUBLICATION everything FOR ALL TABLES""";

    @RegisterExtension
    final Rig rig = new Rig();

    private final String url = rig.database.url() + "?publication=everything";

    private MemoryStore capture(String table) {
        rig.execute(TABLES);
        return catchUp(rig.store(table, "other"));
    }

    private MemoryStore catchUp(MemoryStore store) {
        rig.source(url).run(store, true);
        return store;
    }

    /** Each step is a transaction, and an ampersand joins statements within one. */
    private void execute(String steps) {
        Stream.of(steps.split(";", -1)).forEach(step -> rig.execute(step.replace('&', ';')));
    }

    private void assertRepaired(MemoryStore store, String cause) {
        assertThat(store.repairs).singleElement().satisfies(repair -> {
            assertThat(repair.table()).isZero();
            assertThat(repair.cause()).contains(cause);
        });
        assertThat(store.tables()).hasSize(2).allMatch(table -> table.altered().isEmpty());
        rig.assertMirrored(store);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            keyed  | rewritten      | ALTER TABLE keyed SET UNLOGGED; INSERT INTO keyed VALUES (2); ALTER TABLE keyed SET LOGGED
            keyed  | rewritten      | TRUNCATE keyed & ALTER TABLE keyed SET UNLOGGED & INSERT INTO keyed VALUES (2) & ALTER TABLE keyed SET LOGGED
            keyed  | rewritten      | ALTER TABLE keyed ALTER late TYPE int USING late * 100; VACUUM FULL keyed
            keyed  | rewritten      | ALTER TABLE keyed ALTER id TYPE int USING id + 1; UPDATE keyed SET n = 0
            toasted | rewritten     | ALTER TABLE toasted SET UNLOGGED; INSERT INTO toasted VALUES (2); ALTER TABLE toasted SET LOGGED; TRUNCATE toasted
            keyed  | rewritten      | ALTER TABLE keyed SET UNLOGGED; INSERT INTO keyed VALUES (2); ALTER TABLE keyed SET LOGGED; TRUNCATE keyed
            parted | rewritten      | ALTER TABLE part SET UNLOGGED; UPDATE parted SET n = 0; ALTER TABLE part SET LOGGED; TRUNCATE part
            keyed  | inherited      | CREATE TABLE child () INHERITS (keyed); DROP TABLE child; ANALYZE keyed
            bare   | rewritten      | TRUNCATE bare; ALTER TABLE bare SET UNLOGGED; INSERT INTO bare VALUES (2); ALTER TABLE bare SET LOGGED
            parted | rewritten      | ALTER TABLE part SET UNLOGGED; UPDATE parted SET n = 0; ALTER TABLE part SET LOGGED
            parted | rewritten      | ALTER TABLE parted ALTER n TYPE int USING n * 2
            keyed  | taken its name | ALTER TABLE keyed RENAME TO away; CREATE TABLE keyed (LIKE away INCLUDING ALL); INSERT INTO keyed VALUES (7)
            bare   | taken the name | ALTER TABLE bare DROP n, ADD n int; UPDATE bare SET id = 2
            parted | taken the name | ALTER TABLE parted RENAME n TO m; ALTER TABLE parted ADD n int
            """)
    void whatHappenedDuringAStopHoldsTheTableAtOnce(String table, String cause, String steps) {
        MemoryStore store = capture(table);
        execute(steps + "; INSERT INTO other VALUES (1)");

        assertRepaired(catchUp(store), cause);
        assertThat(store.repairs.get(0).versions()).isOne();

        rig.execute("UPDATE " + table + " SET n = 3");
        assertRepaired(catchUp(store), cause);
    }

    @ParameterizedTest
    @CsvSource({"keyed, keyed", "parted, part"})
    void aRunningStreamWaitsOutAnUnloggedLoadAndTakesATruncateAsItComes(String table, String part) {
        MemoryStore store = capture(table);
        Rig.Following following = rig.follow(rig.source(url), store);
        rig.execute("TRUNCATE " + part);
        Rig.eventually(() -> assertThat(store.rows(0)).isEmpty());

        execute("ALTER TABLE %1$s SET UNLOGGED & TRUNCATE %1$s; INSERT INTO %1$s VALUES (2)".formatted(part));
        rig.awaitNotice("is unlogged");
        rig.execute("ALTER TABLE " + part + " SET LOGGED");

        Rig.eventually(() -> assertRepaired(store, "rewritten"));
        following.stop();
    }

    @ParameterizedTest
    @CsvSource({"keyed, keyed", "toasted, toasted", "parted, part"})
    void truncatesInABacklogAreOrdinaryVersions(String table, String part) {
        MemoryStore store = capture(table);
        execute("TRUNCATE %1$s; INSERT INTO %1$s VALUES (2); TRUNCATE %1$s & INSERT INTO %1$s VALUES (3)"
                .formatted(part));

        rig.assertMirrored(catchUp(catchUp(store)));

        assertThat(store.repairs).isEmpty();
        assertThat(store.flushed()).hasSize(4);
    }

    @Test
    void aRenamedKeyAndAnUnusedLabelDoNotStandInARepairsWay() {
        rig.execute(
                "CREATE TYPE size AS ENUM ('s'); CREATE TABLE shirts (id int PRIMARY KEY, size size); INSERT INTO shirts VALUES (1, 's')");
        MemoryStore store = rig.capture("shirts");
        execute("ALTER TABLE shirts RENAME id TO code; ALTER TYPE size ADD VALUE 'l'; VACUUM FULL shirts");

        rig.catchUp(store);
        rig.execute("UPDATE shirts SET code = 2");

        assertThat(rig.catchUp(store).rows(0)).containsExactly(List.of("2", "s"));
        assertThat(store.repairs).hasSize(1);
        assertThat(store.tables().get(0).altered()).isEmpty();
    }

    @Test
    void aTableThatWasWrittenAndThenAttachedCountsOnlyFromThere() {
        MemoryStore store = capture("parted");
        execute("""
                CREATE TABLE staged (LIKE parted INCLUDING ALL); INSERT INTO staged VALUES (2); INSERT INTO other VALUES (1);
                ALTER TABLE parted ATTACH PARTITION staged FOR VALUES IN (2)""");

        assertRepaired(catchUp(store), "was attached");
        assertThat(store.repairs.get(0).versions()).isOne();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            was altered | ALTER PUBLICATION %1$s SET (publish = 'insert'); DELETE FROM keyed; ALTER PUBLICATION %1$s SET (publish = 'insert, update, delete, truncate')
            for a while | ALTER PUBLICATION %1$s DROP TABLE keyed; DELETE FROM keyed; ALTER PUBLICATION %1$s ADD TABLE keyed
            """)
    void aPublicationThatWasChangedBackMayHaveLeftOutChanges(String cause, String steps) {
        rig.execute(TABLES);
        MemoryStore store = rig.capture("keyed");
        execute(steps.formatted(ReplicationSlot.nameOf(store.storeId())) + "; INSERT INTO keyed VALUES (2)");

        rig.assertMirrored(rig.catchUp(rig.catchUp(store)));

        assertThat(store.repairs)
                .singleElement()
                .matches(repair -> repair.versions() == 1 && repair.cause().contains(cause));
        assertThat(store.rows(0)).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"keyed, keyed", "parted, part"})
    void anOriginOfAnOlderFormatNeedsNoRepairUntilItsTableIsRewritten(String table, String part) {
        rig.execute(TABLES);
        rig.execute("VACUUM FULL " + part);
        MemoryStore store = catchUp(rig.store(table, "other"));
        String origin = store.tables().get(0).origin();
        String[] parts = origin.split(" \\| ", -1);
        String sixNumbersAColumn = parts[0].replaceAll("((?:-?\\d+:){5}\\d+)\\S*", "$1");
        store.originChanged(
                store.tables().get(0),
                sixNumbersAColumn.replace("postgres5", "postgres2")
                        + origin.substring(parts[0].length(), origin.indexOf("everything")) + "everything");

        assertThat(catchUp(store).repairs).isEmpty();
        assertThat(store.tables().get(0).origin()).isEqualTo(origin);

        rig.execute("VACUUM FULL " + part);
        assertRepaired(catchUp(store), "rewritten");
    }
}
