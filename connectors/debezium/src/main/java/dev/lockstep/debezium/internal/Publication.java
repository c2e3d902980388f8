package dev.lockstep.debezium.internal;

import static java.util.stream.Collectors.joining;

import dev.lockstep.debezium.engine.internal.StopSignal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import java.util.List;
import java.util.function.Consumer;

/** The list of tables whose changes come through a store's slot. */
record Publication(Session session, String name) {
    private static final String MEMBERS =
            "FROM pg_publication_rel r JOIN pg_publication p ON p.oid = prpubid WHERE pubname = ?";

    void create(List<TableDefinition> tables, StopSignal stop, Consumer<String> notices) {
        String members = tables.stream().map(table -> "ONLY " + table.sqlName()).collect(joining(", "));
        publish("CREATE PUBLICATION " + name + (tables.isEmpty() ? "" : " FOR TABLE " + members), stop, notices);
    }

    /** Adds a table that is not there yet. */
    void add(TableDefinition table, StopSignal stop, Consumer<String> notices) {
        if (membershipOf(table) == 0) {
            publish("ALTER PUBLICATION " + name + " ADD TABLE ONLY " + table.sqlName(), stop, notices);
        }
    }

    /** The lock that this takes waits for DDL and VACUUM, and lets reads and writes pass. */
    private void publish(String statement, StopSignal stop, Consumer<String> notices) {
        session.queryPatiently(
                statement, row -> true, stop, () -> notices.accept("Waiting for a lock on a table, to publish it."));
    }

    /** The OID of a table's entry, or 0. */
    long membershipOf(TableDefinition table) {
        return session.queryOne(
                "SELECT coalesce(max(r.oid::bigint), 0) " + MEMBERS + " AND prrelid = ?::oid",
                row -> row.getLong(1),
                name,
                table.oid());
    }

    /** The OIDs of its tables. */
    List<Long> tables() {
        return session.query("SELECT prrelid " + MEMBERS, row -> row.getLong(1), name);
    }

    /** Takes a table out, unless that would mean a wait or the table has just gone. */
    void tryToDrop(long table) {
        session.execute("""
                DO $$ BEGIN
                    SET LOCAL lock_timeout = '100ms';
                    EXECUTE format('ALTER PUBLICATION ${name} DROP TABLE ONLY %s', ${table}::oid::regclass);
                EXCEPTION WHEN lock_not_available OR undefined_table OR undefined_object OR syntax_error THEN
                END $$""".replace("${name}", name).replace("${table}", Long.toString(table)));
    }

    /** Refuses a publication that would leave out changes. */
    void requireWhole() {
        if (!session.holds("""
                SELECT EXISTS (SELECT FROM pg_publication
                               WHERE pubname = ? AND pubinsert AND pubupdate AND pubdelete AND pubtruncate)""", name)) {
            throw ErrorCode.SLOT_LOST
                    .error("the slot's publication is gone, or leaves out some kinds of change")
                    .with(Fact.SLOT, name);
        }
    }

    /** Whether there was one to drop. */
    boolean drop() {
        boolean exists = session.holds("SELECT EXISTS (SELECT FROM pg_publication WHERE pubname = ?)", name);
        if (exists) {
            session.execute("DROP PUBLICATION IF EXISTS " + name);
        }
        return exists;
    }
}
