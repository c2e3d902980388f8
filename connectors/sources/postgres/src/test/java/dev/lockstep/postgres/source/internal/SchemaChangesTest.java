package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** DDL disturbs the columns that it changes and no others, and is reported once the backlog before it is stored, or else by a repair. */
class SchemaChangesTest {
    private static final String TABLES = """
            CREATE TABLE t (a int, id int PRIMARY KEY, b int, c text NOT NULL, d char(2));
            CREATE TABLE other (a int, id int PRIMARY KEY, b int, c text NOT NULL, d char(2));
            INSERT INTO t VALUES (10, 1, 100, 'x', 'p'), (20, 2, 200, 'y', 'q');""";

    @RegisterExtension
    final Rig rig = new Rig();

    /** Each step is a transaction. A good change comes before them, and one to another table after. */
    private MemoryStore after(String steps) {
        rig.execute(TABLES);
        MemoryStore store = rig.capture("t", "other");
        rig.execute("UPDATE t SET b = 101 WHERE id = 1");
        List<List<String>> beforeDdl = rig.rows(rig.table("t"));
        Stream.of(steps.split(";", -1)).forEach(rig::execute);
        rig.execute("INSERT INTO other VALUES (0, 99, 0, 'z')");
        rig.catchUp(store);

        if (store.repairs.isEmpty()) {
            assertThat(store.rows(store.flushed().get(1), 0)).containsExactlyInAnyOrderElementsOf(beforeDdl);
        } else {
            assertThat(store.repairs).allMatch(repair -> repair.versions() == 1);
        }
        return store;
    }

    private static List<String> column(MemoryStore store, int index) {
        return store.rows(0).stream().map(row -> row.get(index)).toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            b   | ALTER TABLE t DROP b
            b   | ALTER TABLE t RENAME b TO bee
            b   | ALTER TABLE t ALTER b TYPE bigint
            d   | ALTER TABLE t ALTER d TYPE char(3)
            id  | ALTER TABLE t ALTER id TYPE bigint
            """)
    void theCatalogShowsAChangeThatNoEventFollows(String columns, String steps) {
        MemoryStore store = after(steps);

        assertThat(store.alterations)
                .containsExactly(new MemoryStore.Alteration(
                        store.repairs.isEmpty() ? 3 : 2,
                        Set.of(columns.split(" ")),
                        rig.table("t").schema().describe()));
        assertThat(store.flushed()).hasSize(3);
        assertThat(store.losses).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            b   | ALTER TABLE t DROP b; DELETE FROM t WHERE id = 2
            b   | ALTER TABLE t RENAME b TO bee; UPDATE t SET bee = 7 WHERE id = 2; ALTER TABLE t RENAME bee TO b
            c   | ALTER TABLE t ALTER c DROP NOT NULL; UPDATE t SET c = NULL WHERE id = 2
            """)
    void anEventShowsAChangeAtItsExactPlace(String columns, String steps) {
        MemoryStore store = after(steps);

        assertThat(store.alterations).singleElement().satisfies(alteration -> {
            assertThat(alteration.versions()).isEqualTo(2);
            assertThat(alteration.columns()).containsExactlyInAnyOrder(columns.split(" "));
        });
        assertThat(column(store, 4)).containsExactlyInAnyOrderElementsOf(rig.database.column("SELECT d FROM t"));
        assertThat(store.losses).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            id   | ALTER TABLE t ALTER id TYPE bigint; UPDATE t SET id = 5000000000, b = 7 WHERE id = 2
            id   | ALTER TABLE t RENAME id TO k; UPDATE t SET b = 7 WHERE k = 2; ALTER TABLE t RENAME k TO key; DELETE FROM t WHERE key = 1
            a id | ALTER TABLE t DROP a; ALTER TABLE t RENAME id TO k; UPDATE t SET b = 7 WHERE k = 2
            """)
    void aKeyThatIsWidenedOrRenamedStillFindsItsRows(String columns, String steps) {
        MemoryStore store = after(steps);

        assertThat(store.losses).isEmpty();
        assertThat(store.tables().get(0).altered()).containsExactlyInAnyOrder(columns.split(" "));
        assertThat(column(store, 2)).containsExactlyInAnyOrderElementsOf(rig.database.column("SELECT b FROM t"));
    }

    @Test
    void keysOfOtherTypesCanBeWidenedToo() {
        rig.execute("""
                CREATE TABLE t (n int, code varchar(2), price numeric(4,1), at timestamp(0), PRIMARY KEY (code, price, at));
                INSERT INTO t VALUES (1, 'ab', 2.5, '2024-01-01')""");
        MemoryStore store = rig.capture("t");
        rig.execute("ALTER TABLE t ALTER code TYPE text, ALTER price TYPE numeric(9,3), ALTER at TYPE timestamp");
        rig.execute("UPDATE t SET n = 2; INSERT INTO t VALUES (3, 'longer', 0.125, '2024-01-01 00:00:00.5')");

        rig.assertMirrored(rig.catchUp(store));
        assertThat(store.tables().get(0).altered()).containsExactlyInAnyOrder("code", "price", "at");
    }

    @Test
    void ddlThatChangesNoValueDisturbsNobody() {
        rig.execute(TABLES + "ALTER TABLE t ADD late int DEFAULT 5");
        MemoryStore store = rig.capture("t");
        Stream.of(
                        "ALTER TABLE t ADD e int DEFAULT 1, ADD \"B\" int",
                        "UPDATE t SET b = 1",
                        "VACUUM FULL t",
                        "ALTER TABLE t ALTER b SET DEFAULT 4, ALTER a SET NOT NULL, ALTER c DROP NOT NULL",
                        "ALTER TABLE t ADD f float DEFAULT random()",
                        "CREATE INDEX ON t (b)",
                        "TRUNCATE t",
                        "ALTER TABLE t ALTER a SET DEFAULT 1, ADD g int, REPLICA IDENTITY FULL",
                        "INSERT INTO t (id, c) VALUES (3, 'x')")
                .forEach(step -> {
                    rig.execute(step);
                    rig.catchUp(store);
                });

        rig.assertMirrored(store);
        assertThat(store.alterations).isEmpty();
        assertThat(store.losses).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``  | ALTER TABLE t DROP b, ADD b int; UPDATE t SET b = 7 WHERE id = 2
            ``  | ALTER TABLE t RENAME a TO x; ALTER TABLE t RENAME b TO a; ALTER TABLE t RENAME x TO b; UPDATE t SET a = 1
            ``  | ALTER TABLE t DROP id, ADD id serial PRIMARY KEY
            a   | ALTER TABLE t ALTER a TYPE bigint, ALTER b SET NOT NULL
            id  | ALTER TABLE t ALTER id TYPE bigint USING id + 10; UPDATE t SET b = id
            """)
    void aRepairFindsEachColumnByItsNameAndType(String altered, String steps) {
        MemoryStore store = after(steps);

        assertThat(store.repairs).hasSize(1);
        assertThat(String.join(" ", store.tables().get(0).altered())).isEqualTo(altered);
        assertThat(column(store, 1)).containsExactlyInAnyOrderElementsOf(rig.database.column("SELECT id FROM t"));
        assertThat(column(store, 2))
                .containsExactlyInAnyOrderElementsOf(rig.database.column("SELECT coalesce(b::text, '<NULL>') FROM t"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            dropped or renamed | DROP TABLE t
            dropped or renamed | ALTER TABLE t RENAME TO away
            renamed to         | ALTER TABLE t RENAME TO away; DELETE FROM away; ALTER TABLE away RENAME TO t
            has no key         | ALTER TABLE t DROP CONSTRAINT t_pkey
            no longer names    | ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (a); UPDATE t SET id = 3 - id; ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (id)
            """)
    void aTableThatCannotBeFollowedIsLostAlone(String reason, String steps) {
        MemoryStore store = after(steps);

        assertThat(store.losses).containsOnlyKeys(0);
        assertThat(store.losses.get(0).code()).isEqualTo(ErrorCode.SCHEMA_CHANGED);
        assertThat(store.losses.get(0)).hasMessageContaining(reason);
        assertThat(store.flushed()).hasSize(3);
        rig.assertMirrored(store);
        assertThat(rig.published()).containsExactly("other");
    }

    @Test
    void tablesThatSwapNamesAndSwapBackNeverGetEachOthersChanges() {
        String swap = "ALTER TABLE t RENAME TO x; ALTER TABLE other RENAME TO t; ALTER TABLE x RENAME TO other;";
        MemoryStore store = after(swap + "INSERT INTO t VALUES (0, 7, 0, 'in other');" + swap + "SELECT");

        assertThat(store.losses).containsOnlyKeys(1);
        rig.assertMirrored(store);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            taken out of the publication | ALTER PUBLICATION %s DROP TABLE t; DELETE FROM t
            inheritance                  | CREATE TABLE child () INHERITS (t); INSERT INTO child SELECT * FROM t
            """)
    void aTableWhoseStreamHasAGapIsLostBeforeTheBacklog(String reason, String steps) {
        rig.execute(TABLES);
        MemoryStore store = rig.capture("t");
        rig.execute(steps.formatted(ReplicationSlot.nameOf(store.storeId())) + "; INSERT INTO t VALUES (0, 3, 0, '')");

        assertThat(rig.catchUp(store).losses.get(0)).hasMessageContaining(reason);
        assertThat(store.flushed()).hasSize(1);
    }

    @Test
    void aKeyOfAnotherTypeRefusesTheRepairAndNamesBothDefinitions() {
        MemoryStore store = after("ALTER TABLE t ALTER id TYPE text");

        assertThat(store.refusals.get(0))
                .hasMessageContainingAll(
                        store.relations().get(0).schema().describe(),
                        rig.table("t").schema().describe());
    }
}
