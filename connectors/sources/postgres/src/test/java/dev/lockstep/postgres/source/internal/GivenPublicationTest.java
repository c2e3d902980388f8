package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.Finding;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.catalog.TableUse;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With a publication that somebody else made, a role needs only REPLICATION and SELECT. */
class GivenPublicationTest {
    private static final String TABLES = """
            CREATE TABLE t (n int PRIMARY KEY, note text); CREATE TABLE other (n int PRIMARY KEY, note text);
            CREATE TABLE parted (n int PRIMARY KEY, note text) PARTITION BY LIST (n); CREATE TABLE part PARTITION OF parted DEFAULT;
            INSERT INTO t VALUES (1);""";

    @RegisterExtension
    final Rig rig = new Rig();

    private final String url = rig.database.url() + "?publication=Given";

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"ALL TABLES", "TABLE t, other, parted"})
    void aReaderFollowsItAndLeavesItAsItIs(String members) {
        String role = rig.database.name() + "_reader";
        rig.execute(TABLES + "CREATE PUBLICATION \"Given\" FOR " + members + "; CREATE ROLE " + role
                + " LOGIN REPLICATION; GRANT SELECT ON t, parted TO " + role);
        PostgresSource source = rig.source(url.replace("//postgres@", "//" + role + "@"));
        MemoryStore store = rig.store("t");
        source.run(store, true);
        store.want(rig.table("parted"));
        source.run(store, true);
        rig.execute("""
                CREATE TABLE first PARTITION OF parted FOR VALUES IN (1); CREATE TABLE bare (); INSERT INTO bare DEFAULT VALUES;
                INSERT INTO other VALUES (5); INSERT INTO parted VALUES (1), (2); UPDATE t SET n = 2""");

        assertThat(Rig.refusal(ErrorCode.SOURCE_MISMATCH, () -> rig.catchUp(store)))
                .hasMessageContaining("?publication=Given");
        source.run(store, true);

        assertThat(store.tables()).hasSize(2);
        rig.assertMirrored(store);
        assertThat(source.detach(store.storeId())).singleElement().asString().contains("slot");
        assertThat(rig.published()).contains("t", "other", "part");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            t      | no such          | SELECT
            t      | does not include | CREATE PUBLICATION "Given" FOR TABLE other
            """)
    void oneThatWouldHideChangesIsRefusedAndTheRemediesMendIt(String table, String problem, String definition) {
        rig.execute(TABLES + definition);
        mend(table, problem);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            t      | kinds of change  | CREATE PUBLICATION "Given" FOR TABLE t WITH (publish = 'insert, update, delete')
            parted | partition root   | CREATE PUBLICATION "Given" FOR TABLE parted WITH (publish_via_partition_root)
            part   | partition root   | CREATE PUBLICATION "Given" FOR TABLE parted WITH (publish_via_partition_root)
            """)
    void oneWhoseOptionsHideChangesIsRefusedAndLeftToItsOtherSubscribers(
            String table, String problem, String definition) {
        rig.execute(TABLES + definition);

        assertRefusedWithoutRemedy(table, problem);
    }

    private void assertRefusedWithoutRemedy(String table, String problem) {
        LockstepException refusal =
                Rig.refusal(ErrorCode.SOURCE_SETUP, () -> rig.requireCapturable(url, List.of(rig.table(table))));
        assertThat(refusal).hasMessageContainingAll(problem, "a new publication");
        assertThat(refusal.facts()).doesNotContainKey(Fact.REMEDY);
    }

    @Test
    void filtersAndSchemasAreUnderstoodWhereTheServerHasThem() {
        rig.execute(TABLES);
        if (rig.database
                .column("SELECT to_regclass('pg_publication_namespace')")
                .contains(null)) {
            rig.execute("CREATE PUBLICATION \"Given\"");
            mend("t", "does not include");
            return;
        }
        rig.execute("CREATE PUBLICATION \"Given\" FOR TABLE t WHERE (n > 1), other (n)");
        assertRefusedWithoutRemedy("t", "row filter");
        assertRefusedWithoutRemedy("other", "column list");
        rig.execute("ALTER PUBLICATION \"Given\" SET TABLES IN SCHEMA public");
        rig.requireCapturable(url, List.of(rig.table("t"), rig.table("parted")));
    }

    @Test
    void aTableThatLeavesItAndComesBackIsRepaired() {
        rig.execute(TABLES + "CREATE PUBLICATION \"Given\" FOR TABLE t");
        MemoryStore store = rig.store("t");
        rig.source(url).run(store, true);

        rig.execute("ALTER PUBLICATION \"Given\" DROP TABLE t; DELETE FROM t; ALTER PUBLICATION \"Given\" ADD TABLE t");
        rig.source(url).run(store, true);

        assertThat(store.repairs.get(0).cause()).contains("out of the publication Given");
        assertThat(store.rows(0)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ALTER TABLE parted DETACH PARTITION part | ALTER TABLE parted ATTACH PARTITION part DEFAULT
            ALTER TABLE parted SET SCHEMA away       | ALTER TABLE away.parted SET SCHEMA public
            """)
    void aTableThatIsCoveredThroughItsParentOrSchemaIsRepairedAfterAMove(String away, String back) {
        rig.execute(TABLES + "CREATE SCHEMA away; CREATE PUBLICATION \"Given\" FOR TABLE parted");
        MemoryStore store = rig.store("part");
        rig.source(url).run(store, true);

        List.of(away, "INSERT INTO part VALUES (1)", back).forEach(rig::execute);
        rig.source(url).run(store, true);

        assertThat(store.repairs).hasSize(1);
        assertThat(store.rows(0)).hasSize(1);
    }

    private void mend(String table, String problem) {
        Catalog catalog = rig.source(url).catalog().orElseThrow();
        List<TableUse> uses = List.of(TableUse.of(rig.table(table)));
        List<Finding> findings = catalog.examine(uses);

        assertThat(findings.get(0).problem()).contains(problem);
        findings.forEach(finding -> rig.execute(finding.facts().get(Fact.REMEDY)));
        assertThat(catalog.examine(uses)).isEmpty();
    }
}
