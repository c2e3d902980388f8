package dev.lockstep.postgres.source.internal.setup;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.Finding;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.TableUse;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.postgres.source.internal.catalog.Partition;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a table needs so that its stream is whole, and publishing it harms no application. */
public final class PostgresTableRequirements {
    private static final String FROM =
            "FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = ?::oid";
    private static final String COLUMNS =
            "FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped";

    private static final List<Requirement> ALWAYS = List.of(
            new Requirement(
                    "relkind NOT IN ('v', 'm')",
                    "a view has no change stream; put its query in the flow and read its tables"),
            new Requirement("relkind <> 'f'", "a foreign table changes outside this database's log"),
            new Requirement("c.oid >= 16384", "a system table cannot be published"),
            new Requirement(
                    "relkind = 'p' OR NOT EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid)",
                    "an inheritance parent shows its children's rows, which its stream lacks"),
            new Requirement(
                    "NOT row_security_active(c.oid)",
                    "row-level security would hide rows from the snapshot but not from the stream",
                    "format('ALTER ROLE %I BYPASSRLS;', current_user)"),
            new Requirement(
                    "EXISTS (SELECT " + COLUMNS + " AND attgenerated = '')", "the table has no column to stream"));

    private static final List<Requirement> FOR_SNAPSHOT = List.of(
            new Requirement(
                    "has_table_privilege(c.oid, 'SELECT')",
                    "the role may not read the table",
                    "format('GRANT SELECT ON %I.%I TO %I;', nspname, relname, current_user)"),
            new Requirement(
                    "has_schema_privilege(n.oid, 'USAGE')",
                    "the role may not use the table's schema",
                    "format('GRANT USAGE ON SCHEMA %I TO %I;', nspname, current_user)"));

    /** Whether the replica identity, given in place of %1$s, holds a generated column that PostgreSQL minds. */
    private static final String GENERATED_IDENTITY =
            "current_setting('server_version_num')::int >= 180000 AND EXISTS (SELECT "
                    + COLUMNS + " AND attgenerated <> '' AND (%1$s = 'f'"
                    + " OR attnum = ANY (SELECT unnest(indkey) FROM pg_index WHERE indrelid = c.oid"
                    + " AND CASE %1$s WHEN 'i' THEN indisreplident ELSE indisprimary END)))";

    private static final Requirement NO_GENERATED_IDENTITY = new Requirement(
            "NOT (" + GENERATED_IDENTITY.formatted("relreplident") + ")",
            "from version 18, publishing a table whose replica identity holds a generated column"
                    + " makes the application's UPDATEs and DELETEs fail");

    /** A publication's column list never covers REPLICA IDENTITY FULL. Version 14 has no such lists. */
    private static final String FULL_IS_HARMFUL = "SELECT " + GENERATED_IDENTITY.formatted("'f'::text") + """
             OR EXISTS (SELECT FROM pg_publication_rel r JOIN pg_publication p ON p.oid = prpubid
                        WHERE prrelid = ANY (c.oid || ARRAY(SELECT relid::oid FROM pg_partition_ancestors(c.oid)))
                          AND (pubupdate OR pubdelete) AND to_jsonb(r) ->> 'prattrs' IS NOT NULL)
            """ + FROM;

    private PostgresTableRequirements() {}

    static List<Finding> examine(PostgresSession session, TableUse use) {
        RelationName name = use.table().name();
        TableDefinition table = TableDefinition.read(session, name).orElseThrow(() -> missing(session, name));
        return Stream.concat(
                        ofSnapshot(session, table).stream(),
                        ColumnRequirements.findings(session, table, use.reads()).stream())
                .toList();
    }

    /** Gives the present definition of a table that is to be copied under it, or refuses it. */
    public static TableDefinition check(PostgresSession session, TypedTable wanted) {
        TableDefinition table =
                TableDefinition.find(session, wanted).orElseThrow(() -> missing(session, wanted.name()));
        Finding.requireNoneBlocks(ofSnapshot(session, table));
        return table;
    }

    private static LockstepException missing(PostgresSession session, RelationName table) {
        return ErrorCode.SOURCE_SETUP
                .error("the database has no such table; it may have been dropped or renamed")
                .with(Fact.SOURCE, session.address())
                .with(Fact.TABLE, table);
    }

    /** What rules a table out whatever its key and persistence are, such as being a view. */
    public static List<Finding> ofKind(PostgresSession session, TableDefinition table) {
        return Requirement.unmet(session, ALWAYS, FROM, table.oid()).stream()
                .map(finding -> finding.with(Fact.TABLE, table.name()))
                .toList();
    }

    /** What keeps a table from being published and copied. */
    public static List<Finding> ofSnapshot(PostgresSession session, TableDefinition table) {
        List<Finding> findings = new ArrayList<>(Requirement.unmet(session, ALWAYS, FROM, table.oid()));
        findings.addAll(Requirement.unmet(session, FOR_SNAPSHOT, FROM, table.oid()));
        List<Finding> identities = identityFindings(session, table, table.partitions(), keyNames(table.relation()));
        findings.addAll(identities);
        UnaryOperator<Finding> guard = finding -> withRemediesFirst(identities, finding);
        persistenceFindings(table).stream().map(guard).forEach(findings::add);
        findings.addAll(PublicationRequirements.ofTable(session, table, guard));
        return findings.stream()
                .map(finding -> finding.with(Fact.TABLE, table.name()))
                .toList();
    }

    /**
     * What keeps the stream from being whole for a followed table whose key is as it was. The stream needs no rights, so a change
     * of owner or of privileges matters only at the next snapshot. So does the replica identity of a partition that is yet to be
     * published, since it is copied first.
     */
    public static List<Finding> ofStream(
            PostgresSession session, TypedTable stored, TableDefinition now, Publication publication) {
        Set<String> key = stored.relation().schema().key().isPresent() ? keyNames(now.relation()) : Set.of();
        List<Finding> findings = new ArrayList<>(Requirement.unmet(session, ALWAYS, FROM, now.oid()));
        Map<Long, Long> entries = publication.own().isPresent() ? publication.partitionEntriesOf(now) : Map.of();
        List<Partition> published = now.partitions().stream()
                .filter(partition -> !Long.valueOf(0).equals(entries.get(partition.oid())))
                .toList();
        findings.addAll(identityFindings(session, now, published, key));
        now.partitions().stream()
                .filter(Partition::isForeign)
                .map(PostgresTableRequirements::foreign)
                .forEach(findings::add);
        findings.addAll(PublicationRequirements.ofMember(session, now));
        return findings;
    }

    private static Finding foreign(Partition partition) {
        return Finding.blocking(
                ErrorCode.SOURCE_SETUP,
                "the partition " + partition.sqlName() + " is foreign, and changes outside this database's log");
    }

    /**
     * A published table's UPDATEs fail until its replica identity is mended, and SET LOGGED can bring a table into a
     * publication of all tables. So such a remedy starts with those of the identity, and is withheld if they have none.
     */
    private static Finding withRemediesFirst(List<Finding> identities, Finding finding) {
        List<Finding> steps =
                Stream.concat(identities.stream(), Stream.of(finding)).toList();
        Map<Fact, String> facts = new HashMap<>(finding.facts());
        facts.remove(Fact.REMEDY);
        if (steps.stream().allMatch(step -> step.facts().containsKey(Fact.REMEDY))) {
            facts.put(
                    Fact.REMEDY,
                    steps.stream().map(step -> step.facts().get(Fact.REMEDY)).collect(Collectors.joining(" ")));
        }
        return new Finding(finding.code(), finding.problem(), facts);
    }

    private static List<Finding> persistenceFindings(TableDefinition table) {
        if (!table.isPartitioned() && !table.isLogged()) {
            return List.of(mend(
                    table.sqlName(),
                    "SET LOGGED",
                    ErrorCode.SOURCE_SETUP,
                    "an unlogged table's changes are not in the log"));
        }
        List<Finding> findings = new ArrayList<>();
        for (Partition partition : table.partitions()) {
            String name = partition.sqlName();
            if (partition.isForeign()) {
                findings.add(foreign(partition));
            } else if (!partition.isLogged()) {
                String problem = "the partition " + name + " is unlogged, so its changes are not in the log";
                findings.add(mend(name, "SET LOGGED", ErrorCode.SOURCE_SETUP, problem));
            }
        }
        return findings;
    }

    private static List<Finding> identityFindings(
            PostgresSession session, TableDefinition table, List<Partition> partitions, Set<String> storedKey) {
        List<Finding> findings =
                new ArrayList<>(Requirement.unmet(session, List.of(NO_GENERATED_IDENTITY), FROM, table.oid()));
        if (!table.isPartitioned()) {
            identityFinding(
                            session,
                            table.oid(),
                            table.sqlName(),
                            table.identity(),
                            keyNames(table.relation()),
                            storedKey)
                    .ifPresent(findings::add);
        }
        for (Partition partition : partitions) {
            if (!partition.isForeign()) {
                identityFinding(
                                session,
                                partition.oid(),
                                partition.sqlName(),
                                partition.identity(),
                                partition.key(),
                                storedKey)
                        .ifPresent(findings::add);
            }
        }
        return findings;
    }

    /** The log must name each changed row by the columns under which the store keeps it. */
    private static Optional<Finding> identityFinding(
            PostgresSession session,
            long oid,
            String table,
            TableDefinition.Identity identity,
            Set<String> key,
            Set<String> storedKey) {
        if (identity == TableDefinition.Identity.FULL) {
            return Optional.empty();
        }
        if (key.isEmpty()) {
            return Optional.of(
                    needsFullIdentity(
                            session,
                            oid,
                            table,
                            ErrorCode.REPLICA_IDENTITY_MISSING,
                            "the table has no key by which the log could name a row; a key that is deferrable or generated does not count"));
        }
        if (!key.equals(storedKey)) {
            return Optional.of(needsFullIdentity(
                    session,
                    oid,
                    table,
                    ErrorCode.SOURCE_SETUP,
                    "the log does not name rows by the key under which the store keeps them"));
        }
        if (identity == TableDefinition.Identity.NOTHING) {
            return Optional.of(mend(
                    table,
                    "REPLICA IDENTITY DEFAULT",
                    ErrorCode.REPLICA_IDENTITY_MISSING,
                    "the table's replica identity is NOTHING"));
        }
        return Optional.empty();
    }

    private static Finding needsFullIdentity(
            PostgresSession session, long oid, String table, ErrorCode code, String problem) {
        return session.query(FULL_IS_HARMFUL, row -> row.getBoolean(1), oid).contains(true)
                ? Finding.blocking(
                        code,
                        problem + "; REPLICA IDENTITY FULL would make the UPDATEs of " + table
                                + " fail, because of a publication's column list or a generated column")
                : mend(table, "REPLICA IDENTITY FULL", code, problem);
    }

    private static Finding mend(String table, String action, ErrorCode code, String problem) {
        return Finding.blocking(code, problem).with(Fact.REMEDY, "ALTER TABLE " + table + " " + action + ";");
    }

    private static Set<String> keyNames(Relation table) {
        return table.schema().key().orElse(List.of()).stream()
                .map(table.schema().names()::get)
                .collect(Collectors.toSet());
    }
}
