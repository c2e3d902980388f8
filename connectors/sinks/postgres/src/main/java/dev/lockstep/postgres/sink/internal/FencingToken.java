package dev.lockstep.postgres.sink.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.util.List;
import java.util.UUID;

/**
 * A connection's right to write a schema. One row names the store that owns the schema, and holds an epoch that each new
 * connection raises. Each transaction first locks that row and checks the epoch, so an older connection can commit nothing
 * after a newer one has read the positions.
 */
record FencingToken(SinkSession session, UUID store, long epoch) {
    static final long NEVER = 0;

    private static final String TABLE = Identifiers.OWN_PREFIX + "publisher";

    private record Holder(UUID store, UUID publisher, long epoch) {}

    /** @param lastEpoch that of this publisher's last connection, so that one that was fenced cannot fence in turn */
    static FencingToken take(SinkSession session, UUID store, UUID publisher, long lastEpoch) {
        String table = session.qualify(TABLE);
        session.begin();
        if (session.isTrue("to_regclass(?) IS NULL", table)) {
            createTables(session, store, publisher);
        }
        Holder holder = session
                .query(
                        "SELECT store, publisher, epoch FROM " + table,
                        row -> new Holder(row.getObject(1, UUID.class), row.getObject(2, UUID.class), row.getLong(3)))
                .stream()
                .filter(found -> found.store().equals(store))
                .findAny()
                .orElseThrow(
                        () -> ErrorCode.SINK_REFUSED.error(
                                "the schema " + session.schema()
                                        + " holds the tables of another store; drop them all, or name another schema with ?schema=NAME"));
        if (lastEpoch != NEVER
                && holder.epoch() > lastEpoch
                && !holder.publisher().equals(publisher)) {
            throw fenced();
        }
        endOlderTransaction(session, table);
        String advance = "UPDATE " + table + " SET publisher = ?, epoch = epoch + 1 WHERE epoch = ?";
        if (session.update(advance, publisher, holder.epoch()) == 0) {
            throw ErrorCode.SINK_UNAVAILABLE.error("another publisher is connecting at the same time");
        }
        new EditTrigger(session).install();
        session.commit();
        return new FencingToken(session, store, holder.epoch() + 1);
    }

    private static void createTables(SinkSession session, UUID store, UUID publisher) {
        // IF NOT EXISTS would ask for the right to create a schema even where it is there.
        if (session.isTrue("to_regnamespace(?) IS NULL", session.schema())) {
            session.update("CREATE SCHEMA " + session.schema());
        }
        String table = session.qualify(TABLE);
        session.update(
                "CREATE TABLE " + table + " (store uuid PRIMARY KEY, publisher uuid NOT NULL, epoch bigint NOT NULL)");
        session.update("INSERT INTO " + table + " VALUES (?, ?, ?)", store, publisher, NEVER);
        new PositionTable(session).create();
    }

    /** Ends the session of an older connection. If that was cut unknown to the server, it would hold its locks for hours. */
    private static void endOlderTransaction(SinkSession session, String table) {
        session.query("""
                SELECT pg_terminate_backend(pid) FROM pg_locks l JOIN pg_stat_activity a USING (pid)
                WHERE l.relation = to_regclass(?) AND l.mode IN ('RowShareLock', 'RowExclusiveLock')
                  AND a.datname = current_database() AND a.usename = session_user AND a.application_name = ?
                  AND pid <> pg_backend_pid()""", row -> true, table, SinkSession.APPLICATION);
    }

    /** Begins a transaction unless one is open, and locks the publisher's row until it ends. */
    void hold() {
        String lock = "EXISTS (SELECT FROM " + session.qualify(TABLE) + " WHERE store = ? AND epoch = ? FOR UPDATE)";
        if (session.begin() && !session.isTrue(lock, store, epoch)) {
            throw fenced();
        }
    }

    private static LockstepException fenced() {
        return ErrorCode.SINK_FENCED.error("another engine with this store's identity now writes the schema");
    }

    /** Refuses a flow that reads this sink's tables, since each commit would make a revision, and each revision a commit. */
    void refuseLoop() {
        String publication = "lockstep_" + store.toString().replace("-", "");
        List<String> captured = session.query(
                """
                SELECT prrelid::regclass::text FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid
                WHERE pubname = ? AND prrelid IN (SELECT relation FROM %s UNION ALL VALUES (to_regclass(?)), (to_regclass(?)))""".formatted(session.qualify(PositionTable.TABLE)),
                row -> row.getString(1),
                publication,
                session.qualify(PositionTable.TABLE),
                session.qualify(TABLE));
        if (!captured.isEmpty()) {
            throw ErrorCode.SINK_REFUSED.error("the flow reads " + captured.get(0)
                    + ", which this sink writes, and that would be a loop; read the view in place of its table,"
                    + " and run once without the sink");
        }
    }
}
