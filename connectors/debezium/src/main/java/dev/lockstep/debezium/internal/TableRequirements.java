package dev.lockstep.debezium.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.Finding;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.TableUse;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a table needs so that its stream is whole, and publishing it harms no application. */
final class TableRequirements {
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
                    "relpersistence = 'p'",
                    "an unlogged table's changes are not in the log",
                    "format('ALTER TABLE %I.%I SET LOGGED;', nspname, relname)"),
            new Requirement(
                    "relkind = 'p' OR NOT EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid)",
                    "an inheritance parent shows its children's rows, which its stream lacks"),
            new Requirement(
                    "has_table_privilege(c.oid, 'SELECT')",
                    "the role may not read the table",
                    "format('GRANT SELECT ON %I.%I TO %I;', nspname, relname, current_user)"),
            new Requirement(
                    "has_schema_privilege(n.oid, 'USAGE')",
                    "the role may not use the table's schema",
                    "format('GRANT USAGE ON SCHEMA %I TO %I;', nspname, current_user)"),
            new Requirement(
                    "NOT row_security_active(c.oid)",
                    "row-level security would hide rows from the snapshot but not from the stream",
                    "format('ALTER ROLE %I BYPASSRLS;', current_user)"),
            new Requirement(
                    "EXISTS (SELECT " + COLUMNS + " AND attgenerated = '')", "the table has no column to stream"),
            new Requirement(
                    "current_setting('server_version_num')::int < 180000 OR NOT EXISTS (SELECT " + COLUMNS
                            + " AND attgenerated <> '' AND (relreplident = 'f'"
                            + " OR attnum = ANY (SELECT unnest(indkey) FROM pg_index WHERE indrelid = c.oid"
                            + " AND CASE relreplident WHEN 'i' THEN indisreplident ELSE indisprimary END)))",
                    "from version 18, publishing a table whose replica identity holds a generated column"
                            + " makes the application's UPDATEs and DELETEs fail"));

    private TableRequirements() {}

    static List<Finding> examine(Session session, TableUse use) {
        TableDefinition table = find(session, use.table());
        return Stream.concat(
                        findings(session, table, keyNames(use.table())).stream(),
                        ColumnRequirements.findings(session, table, use.reads()).stream())
                .toList();
    }

    /** Gives a table's present definition, or refuses it. */
    static TableDefinition check(Session session, Relation stored) {
        TableDefinition table = find(session, stored);
        Finding.requireNoneBlocks(findings(session, table, keyNames(stored)));
        return table;
    }

    private static TableDefinition find(Session session, Relation stored) {
        return TableDefinition.read(session, stored.name())
                .orElseThrow(() -> ErrorCode.SOURCE_SETUP
                        .error("the database has no such table; it may have been dropped or renamed")
                        .with(Fact.SOURCE, session.address())
                        .with(Fact.TABLE, stored.name()));
    }

    /** @param storedKey the present names of the columns under which the store keeps the rows */
    static List<Finding> findings(Session session, TableDefinition table, Set<String> storedKey) {
        List<Finding> findings = new ArrayList<>(Requirement.unmet(session, ALWAYS, FROM, table.oid()));
        if (!table.isPartitioned()) {
            identityFinding(table.sqlName(), table.identity(), keyNames(table.relation()), storedKey)
                    .ifPresent(findings::add);
        }
        table.partitions().forEach(partition -> findings.addAll(partitionFindings(partition, storedKey)));
        // Last, so that no remedy publishes a table before it has a replica identity.
        findings.addAll(PublicationRequirements.ofTable(session, table));
        return findings.stream()
                .map(finding -> finding.with(Fact.TABLE, table.name()))
                .toList();
    }

    private static List<Finding> partitionFindings(Partition partition, Set<String> storedKey) {
        String name = partition.sqlName();
        if (partition.isForeign()) {
            return List.of(Finding.blocking(
                    ErrorCode.SOURCE_SETUP,
                    "the partition " + name + " is foreign, and changes outside this database's log"));
        }
        List<Finding> findings = new ArrayList<>();
        if (!partition.isLogged()) {
            String problem = "the partition " + name + " is unlogged, so its changes are not in the log";
            mend(name, "SET LOGGED", ErrorCode.SOURCE_SETUP, problem).ifPresent(findings::add);
        }
        identityFinding(name, partition.identity(), partition.key(), storedKey).ifPresent(findings::add);
        return findings;
    }

    /** The log must name each changed row by the columns under which the store keeps it. */
    private static Optional<Finding> identityFinding(
            String table, TableDefinition.Identity identity, Set<String> key, Set<String> storedKey) {
        if (identity == TableDefinition.Identity.FULL) {
            return Optional.empty();
        }
        if (key.isEmpty()) {
            return mend(
                    table,
                    "REPLICA IDENTITY FULL",
                    ErrorCode.REPLICA_IDENTITY_MISSING,
                    "the table has no key by which the log could name a row; a key that is deferrable or generated does not count");
        }
        if (!key.equals(storedKey)) {
            return mend(
                    table,
                    "REPLICA IDENTITY FULL",
                    ErrorCode.SOURCE_SETUP,
                    "the log does not name rows by the key under which the store keeps them");
        }
        if (identity == TableDefinition.Identity.NOTHING) {
            return mend(
                    table,
                    "REPLICA IDENTITY DEFAULT",
                    ErrorCode.REPLICA_IDENTITY_MISSING,
                    "the table's replica identity is NOTHING");
        }
        return Optional.empty();
    }

    private static Optional<Finding> mend(String table, String action, ErrorCode code, String problem) {
        return Optional.of(
                Finding.blocking(code, problem).with(Fact.REMEDY, "ALTER TABLE " + table + " " + action + ";"));
    }

    private static Set<String> keyNames(Relation table) {
        return table.schema().key().orElse(List.of()).stream()
                .map(table.schema().names()::get)
                .collect(Collectors.toSet());
    }
}
