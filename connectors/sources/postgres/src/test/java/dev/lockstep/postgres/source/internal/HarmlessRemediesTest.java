package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.Finding;
import dev.lockstep.format.internal.catalog.TableUse;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The application's statements work after each remedy, in whatever order the remedies are applied. */
class HarmlessRemediesTest {
    @RegisterExtension
    final Rig rig = new Rig();

    private final String app = rig.database.name() + "_app";
    private final String reader = rig.database.name() + "_reader";
    private final String url = rig.database.url().replace("//postgres@", "//" + reader + "@");

    private List<Finding> findings(String parameters) {
        return rig.source(url + parameters).catalog().orElseThrow().examine(List.of(TableUse.of(rig.table("t"))));
    }

    private void asApplication(String statements) {
        rig.execute("SET ROLE " + app + "; " + statements);
    }

    private void createRoles() {
        rig.execute("CREATE ROLE %1$s; CREATE ROLE %2$s LOGIN REPLICATION; GRANT CREATE ON SCHEMA public TO %1$s"
                .formatted(app, reader));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            0 | ``             | CREATE TABLE t (n int PRIMARY KEY)                                   | SELECT
            0 | ``             | CREATE UNLOGGED TABLE t (n int)                                      | CREATE PUBLICATION p FOR ALL TABLES
            0 | ?publication=p | CREATE TABLE t (n int)                                               | CREATE PUBLICATION p
            1 | ?publication=p | CREATE TABLE t (n int PRIMARY KEY); CREATE TABLE u () INHERITS (t)   | CREATE PUBLICATION p
            1 | ?publication=p | CREATE TABLE t (n int PRIMARY KEY); CREATE TABLE u (n int)           | CREATE PUBLICATION p FOR TABLE t, u WITH (publish = 'insert')
            0 | ?publication=p | CREATE TABLE t (n int) PARTITION BY LIST (n); CREATE TABLE u PARTITION OF t FOR VALUES IN (1) | CREATE PUBLICATION p
            """)
    void theApplicationGoesOn(int unmended, String parameters, String tables, String publication) {
        createRoles();
        asApplication(tables + "; CREATE TABLE IF NOT EXISTS u (n int PRIMARY KEY)");
        rig.execute(publication);

        List<Finding> findings = findings(parameters);
        assertThat(findings).isNotEmpty();
        for (int last = findings.size() - 1; last >= 0; last--) {
            rig.execute(findings.get(last).facts().getOrDefault(Fact.REMEDY, "SELECT"));
            asApplication(
                    "INSERT INTO t VALUES (1); INSERT INTO u VALUES (1); UPDATE t SET n = 1; DELETE FROM u; DELETE FROM t;"
                            + " ALTER TABLE t ALTER n SET DEFAULT 1");
        }

        assertThat(findings(parameters)).hasSize(unmended);
        if (tables.contains("PARTITION")) {
            asApplication("CREATE TABLE v PARTITION OF t DEFAULT; INSERT INTO t VALUES (2); UPDATE t SET n = 3");
        }
    }

    @Test
    void noRemedyMakesTheRoleASuperuser() {
        createRoles();
        rig.execute("CREATE TABLE t (n int PRIMARY KEY)");

        assertThat(findings(""))
                .filteredOn(finding -> finding.problem().contains("owner"))
                .singleElement()
                .matches(finding -> !finding.facts().containsKey(Fact.REMEDY)
                        && finding.problem().contains("?publication="));
    }

    @Test
    void aFullReplicaIdentityIsOfferedOnlyWhereItBreaksNoUpdate() {
        rig.execute("CREATE TABLE t (a int, b int NOT NULL, c int); INSERT INTO t VALUES (1, 1, 1)");
        boolean hasColumnLists = !rig.isVersion14();
        rig.execute("CREATE PUBLICATION others FOR TABLE t" + (hasColumnLists ? " (a, b)" : ""));

        List<Finding> findings = rig.source().catalog().orElseThrow().examine(List.of(TableUse.of(rig.table("t"))));

        assertThat(findings).hasSize(1);
        assertThat(findings.get(0).facts().containsKey(Fact.REMEDY)).isNotEqualTo(hasColumnLists);
        rig.execute("ALTER TABLE t REPLICA IDENTITY FULL");
        assertThat(catchThrowable(() -> rig.execute("UPDATE t SET c = 2")) != null)
                .isEqualTo(hasColumnLists);
    }
}
