package dev.lockstep.postgres.source.internal.setup;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.Finding;
import dev.lockstep.postgres.client.internal.PostgresClient;
import dev.lockstep.postgres.source.internal.catalog.OwnPublication;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * What publishing needs: the right to do it, or else a given publication that hides nothing.
 *
 * <p>No remedy changes a table's owner, which would lock the application out. None widens what a given publication sends
 * of its tables either: that can make their UPDATEs fail, and gives other subscribers what was kept from them.
 */
final class PublicationRequirements {
    private static final String TABLES = "FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace";
    private static final String OR_GIVE_ONE = "; or add ?publication=NAME to the URL, which needs no such right,"
            + " and doctor prints the statements that make that publication";
    private static final String GIVE_ANOTHER =
            "; name a new publication in the URL, and doctor prints the statements that make it";

    private static final Requirement MAY_CREATE = new Requirement(
            "has_database_privilege(current_database(), 'CREATE')",
            "the role may not create a publication" + OR_GIVE_ONE,
            "format('GRANT CREATE ON DATABASE %I TO %I;', current_database(), current_user)");

    /** Membership is not offered where it would lead to a superuser, would be circular, or would not be inherited. */
    private static final Requirement OWNS_TABLE = new Requirement(
            "pg_has_role(relowner, 'USAGE')",
            "only a table's owner, or a member of that role, may publish it" + OR_GIVE_ONE,
            """
            (SELECT format('GRANT %s TO %I;', relowner::regrole, rolname) FROM pg_roles me
             WHERE rolname = current_user AND rolinherit AND relowner <> 'pg_database_owner'::regrole
               AND NOT EXISTS (SELECT FROM pg_roles r WHERE (r.rolsuper OR r.oid = me.oid) AND pg_has_role(relowner, r.oid, 'MEMBER')))""");

    private static final List<Requirement> OF_GIVEN = List.of(
            new Requirement(
                    "p.oid IS NOT NULL",
                    "the database has no such publication",
                    "format('CREATE PUBLICATION %I;', given)"),
            new Requirement(
                    "(pubinsert AND pubupdate AND pubdelete AND pubtruncate) IS NOT FALSE",
                    "the publication leaves out some kinds of change" + GIVE_ANOTHER));

    private static final List<Requirement> OF_MEMBER = List.of(
            new Requirement(
                    "NOT (pubviaroot AND (relkind = 'p' OR relispartition))",
                    "a publication by the partition root does not say which partition changed, and leaves out the TRUNCATE of one"
                            + GIVE_ANOTHER),
            // Version 14 has neither column.
            new Requirement(
                    "NOT EXISTS (SELECT FROM pg_publication_rel r WHERE prpubid = p.oid AND prrelid = ANY (parts)"
                            + " AND coalesce(to_jsonb(r) ->> 'prqual', to_jsonb(r) ->> 'prattrs') IS NOT NULL)",
                    "the publication has a row filter or a column list for the table" + GIVE_ANOTHER));

    private PublicationRequirements() {}

    static List<Finding> ofDatabase(PostgresSession session) {
        return Publication.given(session.address())
                .map(name -> Requirement.unmet(
                        session,
                        OF_GIVEN,
                        "FROM CAST(? AS text) given LEFT JOIN pg_publication p ON pubname = given",
                        name))
                .orElseGet(() -> Requirement.unmet(session, List.of(MAY_CREATE), ""));
    }

    /** What a given publication hides of a table. */
    static List<Finding> ofMember(PostgresSession session, TableDefinition table) {
        return Publication.given(session.address())
                .map(name -> Requirement.unmet(
                        session,
                        OF_MEMBER,
                        TABLES
                                + ", pg_publication p, array_append(?::oid[], c.oid) parts WHERE c.oid = ?::oid AND pubname = ?",
                        PostgresSession.array(table.partitionOids()),
                        table.oid(),
                        name))
                .orElse(List.of());
    }

    /** @param guard makes a remedy that publishes the table safe, or takes it away */
    static List<Finding> ofTable(PostgresSession session, TableDefinition table, UnaryOperator<Finding> guard) {
        Optional<String> given = Publication.given(session.address());
        if (given.isEmpty()) {
            String listed =
                    PostgresSession.array(OwnPublication.entriesFor(table).keySet());
            return Requirement.unmet(session, List.of(OWNS_TABLE), TABLES + " WHERE c.oid = ANY (?::oid[])", listed);
        }
        List<Finding> findings = new ArrayList<>(ofMember(session, table));
        Publication publication = new Publication(session, given.get());
        if (publication.membershipOf(table) == 0) {
            String missing = new TreeMap<>(OwnPublication.entriesFor(table))
                    .entrySet().stream()
                            .filter(entry -> !publication.includes(entry.getKey()))
                            .map(entry -> "ONLY " + entry.getValue())
                            .collect(Collectors.joining(", "));
            findings.add(guard.apply(Finding.blocking(
                            ErrorCode.SOURCE_SETUP, "the publication does not include the table")
                    .with(Fact.SOURCE, session.address())
                    .with(
                            Fact.REMEDY,
                            "ALTER PUBLICATION " + PostgresClient.quote(given.get()) + " ADD TABLE " + missing + ";")));
        }
        return findings;
    }
}
