package dev.lockstep.debezium.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What publishing needs: the right to do it, or else a given publication that hides nothing. */
final class PublicationRequirements {
    private static final String OR_GIVE_ONE =
            "; a publication that the URL names with ?publication= needs no such right";

    private static final Requirement MAY_CREATE = new Requirement(
            "has_database_privilege(current_database(), 'CREATE')",
            "the role may not create a publication" + OR_GIVE_ONE,
            "format('GRANT CREATE ON DATABASE %I TO %I;', current_database(), current_user)");

    private static final Requirement OWNS_TABLE = new Requirement(
            "pg_has_role(relowner, 'USAGE')",
            "only a table's owner, or a member of that role, may publish it" + OR_GIVE_ONE,
            "format('ALTER TABLE %I.%I OWNER TO %I;', nspname, relname, current_user)");

    private static final List<Requirement> OF_GIVEN = List.of(
            new Requirement(
                    "p.oid IS NOT NULL",
                    "the database has no such publication",
                    "format('CREATE PUBLICATION %I;', given)"),
            new Requirement(
                    "(pubinsert AND pubupdate AND pubdelete AND pubtruncate) IS NOT FALSE",
                    "the publication leaves out some kinds of change",
                    "format('ALTER PUBLICATION %I SET (publish = ''insert, update, delete, truncate'');', given)"));

    private static final List<Requirement> OF_MEMBER = List.of(
            new Requirement(
                    "NOT (pubviaroot AND (relkind = 'p' OR relispartition))",
                    "a publication by the partition root does not say which partition changed, and leaves out the TRUNCATE of one",
                    "format('ALTER PUBLICATION %I SET (publish_via_partition_root = false);', pubname)"),
            // Version 14 has neither column.
            new Requirement(
                    "NOT EXISTS (SELECT FROM pg_publication_rel r WHERE prpubid = p.oid AND prrelid = ANY (parts)"
                            + " AND coalesce(to_jsonb(r) ->> 'prqual', to_jsonb(r) ->> 'prattrs') IS NOT NULL)",
                    "the publication has a row filter or a column list for the table",
                    "CASE WHEN relkind <> 'p' THEN format('ALTER PUBLICATION %1$I DROP TABLE %2$s;"
                            + " ALTER PUBLICATION %1$I ADD TABLE %2$s;', pubname, format('%I.%I', nspname, relname)) END"));

    private PublicationRequirements() {}

    static List<Finding> ofDatabase(Session session) {
        return Publication.given(session.address())
                .map(name -> Requirement.unmet(
                        session,
                        OF_GIVEN,
                        "FROM CAST(? AS text) given LEFT JOIN pg_publication p ON pubname = given",
                        name))
                .orElseGet(() -> Requirement.unmet(session, List.of(MAY_CREATE), ""));
    }

    static List<Finding> ofTable(Session session, TableDefinition table) {
        String tables = "FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace";
        Optional<String> given = Publication.given(session.address());
        if (given.isEmpty()) {
            String listed = Session.array(OwnPublication.entriesFor(table).keySet());
            return Requirement.unmet(session, List.of(OWNS_TABLE), tables + " WHERE c.oid = ANY (?::oid[])", listed);
        }
        List<Finding> findings = new ArrayList<>(Requirement.unmet(
                session,
                OF_MEMBER,
                tables + ", pg_publication p, array_append(?::oid[], c.oid) parts WHERE c.oid = ?::oid AND pubname = ?",
                Session.array(table.partitionOids()),
                table.oid(),
                given.get()));
        if (new Publication(session, given.get()).membershipOf(table) == 0) {
            findings.add(Finding.blocking(ErrorCode.SOURCE_SETUP, "the publication does not include the table")
                    .with(Fact.SOURCE, session.address())
                    .with(
                            Fact.REMEDY,
                            "ALTER PUBLICATION " + Session.quote(given.get()) + " ADD TABLE " + table.sqlName() + ";"));
        }
        return findings;
    }
}
