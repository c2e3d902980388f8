package dev.lockstep.postgres.source.internal.catalog;

import static java.util.stream.Collectors.joining;

import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The publication that Lockstep makes for a store, which lists the tables that the store needs. */
public record OwnPublication(PostgresSession session, String name) {
    /** Starts the name that a store's publication and its replication slot share. */
    public static final String NAME_PREFIX = "lockstep_";

    /**
     * The names to list for a table, by OID. A new partition inherits a primary key but no other replica identity, so if
     * a parent without one were listed, the application's UPDATEs of each new partition would fail.
     */
    public static Map<Long, String> entriesFor(TableDefinition table) {
        return table.isPartitioned() && table.relation().schema().key().isEmpty()
                ? table.partitions().stream().collect(Collectors.toMap(Partition::oid, Partition::sqlName))
                : Map.of(table.oid(), table.sqlName());
    }

    public void create(List<TableDefinition> tables, StopSignal stop, Consumer<String> notices) {
        String members = list(tables, List.of());
        publish("CREATE PUBLICATION " + name + (members.isEmpty() ? "" : " FOR TABLE " + members), stop, notices);
    }

    /** Adds a table, as far as it is not there yet. A failure leaves the session in a transaction, which must not commit. */
    public void add(TableDefinition table, StopSignal stop, Consumer<String> notices) {
        String members = list(List.of(table), tables());
        if (!members.isEmpty()) {
            session.execute("BEGIN");
            publish("ALTER PUBLICATION " + name + " ADD TABLE " + members, stop, notices);
            // The statement may have waited for the very DDL that dropped the key. Now its lock keeps such DDL off.
            if (TableDefinition.read(session, table.name())
                    .filter(now -> now.oid() == table.oid() && now.identifiesRows())
                    .isEmpty()) {
                throw ErrorCode.SOURCE_UNAVAILABLE.error(table.name() + " was altered as it was being published");
            }
            session.execute("COMMIT");
        }
    }

    private static String list(List<TableDefinition> tables, List<Long> present) {
        Map<Long, String> entries = new TreeMap<>();
        tables.forEach(table -> entries.putAll(entriesFor(table)));
        present.forEach(entries::remove);
        return entries.values().stream().map(table -> "ONLY " + table).collect(joining(", "));
    }

    /** The lock that this takes waits for DDL and VACUUM, and lets reads and writes pass. */
    private void publish(String statement, StopSignal stop, Consumer<String> notices) {
        session.queryWithoutTimeout(
                statement, row -> true, stop, () -> notices.accept("Waiting for a lock on a table, to publish it."));
    }

    /** The OIDs of the tables that it lists. */
    public List<Long> tables() {
        return session.query(
                "SELECT prrelid FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid WHERE pubname = ?",
                row -> row.getLong(1),
                name);
    }

    /** Takes a table out, unless that would mean a wait or the table has just gone. */
    public void tryToDrop(long table) {
        session.execute("""
                DO $$ BEGIN
                  SET LOCAL lock_timeout = '100ms';
                  EXECUTE format('ALTER PUBLICATION ${name} DROP TABLE ONLY %s', ${table}::oid::regclass);
                EXCEPTION WHEN lock_not_available OR undefined_table OR undefined_object OR syntax_error THEN
                END $$""".replace("${name}", name).replace("${table}", Long.toString(table)));
    }

    /** Whether there was one to drop. */
    public boolean drop() {
        boolean exists = session.holds("SELECT EXISTS (SELECT FROM pg_publication WHERE pubname = ?)", name);
        if (exists) {
            session.execute("DROP PUBLICATION IF EXISTS " + name);
        }
        return exists;
    }
}
