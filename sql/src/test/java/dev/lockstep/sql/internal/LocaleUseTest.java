package dev.lockstep.sql.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.plan.internal.PlanEncoding;
import dev.lockstep.plan.internal.Query;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a plan says that it depends on. */
class LocaleUseTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT body, count(*), max(at) FROM notes WHERE libc = 'a' AND icu LIKE 'a%' AND body ~ '^a+' GROUP BY body",
                "SELECT DISTINCT a.body FROM notes a JOIN notes b USING (libc) ORDER BY 1",
                "SELECT id FROM (SELECT id, upper(icu) FROM notes ORDER BY body) sorted",
                "SELECT extract(epoch FROM at), at AT TIME ZONE 'UTC', shown::date FROM notes WHERE at > now() - interval '1 hour'",
                "SELECT id FROM notes WHERE at > '2024-01-01 00:00+00' ORDER BY body COLLATE \"C\" LIMIT 1"
            })
    void aViewThatNeedsNeitherHasThePlanThatItHasAnywhere(String query) {
        Query planned = Scripts.plan(query, DatabaseLocale.ICU, "a zone that nobody knows");

        assertThat(planned.locale().signature()).isEmpty();
        assertThat(planned.explain()).doesNotContain("time zone", "collation");
        assertThat(PlanEncoding.of(planned.plan()))
                .isEqualTo(PlanEncoding.of(Scripts.plan(query).plan()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTC", "Etc/UTC", "gmt", "0", "UTC0"})
    void aNameForUtcChangesNoPlan(String zone) {
        String query = "SELECT at::date, at + interval '1 day' AS later FROM notes";
        Query planned = Scripts.plan(query, DatabaseLocale.UNICODE, zone);

        assertThat(planned.locale().timeZone()).isPresent();
        assertThat(planned.locale().signature()).isEmpty();
        assertThat(planned.plan()).isEqualTo(Scripts.plan(query).plan());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT id FROM notes WHERE at > '2024-01-01'",
                "SELECT * FROM (VALUES (upper('ß'))) v (t)",
                "SELECT id FROM notes WHERE body = ANY (ARRAY[upper('ß')])",
                "SELECT 1 FROM (SELECT 'a' AS t) q WHERE t < 'B'"
            })
    void whatIsComputedWhilePlanningCounts(String query) {
        assertThat(Scripts.plan(query, DatabaseLocale.ICU, "Europe/Oslo")
                        .locale()
                        .signature())
                .isNotEmpty();
    }

    @Test
    void explainNamesTheZoneAndTheCollations() {
        assertThat(Scripts.plan(
                                "SELECT at::date, min(body), max(icu) FROM notes GROUP BY 1",
                                DatabaseLocale.LIBC,
                                "europe/oslo")
                        .explain())
                .contains("time zone: Europe/Oslo\n", "collations: en_US.UTF-8, sv-x-icu\n");
    }

    @Test
    void anUnknownZoneIsRefused() {
        assertThatThrownBy(() -> Scripts.plan("SELECT at::date FROM notes", DatabaseLocale.UNICODE, "Mars/Olympus"))
                .hasMessageContaining("time zone \"Mars/Olympus\"");
        assertThatThrownBy(() -> Flow.parse("SET timezone = 'Mars/Olympus'", "flow.sql"))
                .hasMessageContaining("not recognized");
    }

    @Test
    void aViewsSqlCarriesTheSettingsThatItNeeds() {
        List<ViewStatement> views = Flow.parse("""
                CREATE MATERIALIZED VIEW a AS SELECT 1;
                /*!40103 SET TIME_ZONE='+01:00' */;
                CREATE MATERIALIZED VIEW b AS SELECT 1;
                SET TIME ZONE INTERVAL '-03:30' HOUR TO MINUTE;
                CREATE COLLATION "it's" (provider = icu, locale = 'en-u-kn');
                CREATE MATERIALIZED VIEW c AS SELECT to_timestamp(0)::text, '10' > '9' COLLATE "it's";
                SET timezone TO DEFAULT;
                CREATE MATERIALIZED VIEW d AS SELECT 1""", "flow.sql").views();
        ViewStatement stored = Flow.parse(views.get(2).sql(), "store").views().get(0);

        assertThat(views).extracting(view -> view.timeZone().isPresent()).containsExactly(false, false, true, false);
        assertThat(views.get(3).sql()).isEqualTo("CREATE MATERIALIZED VIEW d AS SELECT 1");
        assertThat(stored.plan(Catalog.EMPTY).explain()).contains("Project '1969-12-31 20:30:00-03:30', true");
    }

    @Test
    void aFlowsTablesKeepTheirCollationsThroughChanges() {
        Flow flow = Flow.parse("""
                CREATE DOMAIN label AS text COLLATE "de-x-icu";
                CREATE TABLE t (a label, b text COLLATE "C", c text COLLATE "C", d text COLLATE "default");
                ALTER TABLE t RENAME b TO e;
                ALTER TABLE t ALTER c TYPE varchar(9);
                CREATE TABLE copy (LIKE t)""", "flow.sql");

        assertThat(flow.collations().get(RelationName.of("copy")).entrySet())
                .extracting(Object::toString)
                .containsExactlyInAnyOrder("a=de-x-icu", "e=C");
    }
}
