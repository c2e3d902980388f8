package dev.lockstep.postgres.sink.internal;

import dev.lockstep.format.Position;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.ViewManifest;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * The table with a row for each view: the revision that its table holds, and which table that is. The table is noted as a
 * regclass, so that another one of the same name is never taken for it, and a dump and restore keeps the link.
 */
record PositionTable(SinkSession session) {
    static final String TABLE = Identifiers.OWN_PREFIX + "positions";

    /** The present columns of the noted table, as in {@code "id" integer, "name" text}. */
    private static final String PRESENT_COLUMNS = """
            (SELECT coalesce(string_agg('"' || replace(attname, '"', '""') || '" ' || format_type(atttypid, atttypmod),
                                        ', ' ORDER BY attnum), '')
             FROM pg_attribute WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped)""";

    /**
     * A table that the sink has made, and that is still there.
     *
     * @param columns those that the sink has left it with
     * @param position absent if the view is retired, or the rows are in doubt
     */
    record Entry(String columns, boolean isAltered, boolean isEdited, Optional<Position> position, long rows) {}

    private String name() {
        return session.qualify(TABLE);
    }

    String tableOf(String view) {
        return session.qualify(Identifiers.table(view));
    }

    void create() {
        session.update("CREATE TABLE " + name() + """
                 (
                    view text PRIMARY KEY, state text NOT NULL, relation regclass, revision bigint, version bigint,
                    transaction text, committed_at timestamptz, rows bigint, error text,
                    identity uuid, digest text, chain text, columns text)""");
    }

    Optional<Entry> find(String view) {
        return session
                .query(
                        "SELECT *, columns <> " + PRESENT_COLUMNS + " AS altered FROM " + name()
                                + " WHERE view = ? AND relation = to_regclass(?)",
                        PositionTable::entry,
                        view,
                        tableOf(view))
                .stream()
                .findAny();
    }

    private static Entry entry(ResultSet row) throws SQLException {
        String chain = row.getString("chain");
        Optional<Position> position = chain == null || row.getString("state").equals("retired")
                ? Optional.empty()
                : Optional.of(new Position(row.getObject("identity", UUID.class), row.getLong("revision"), chain, ""));
        return new Entry(
                row.getString("columns"),
                row.getBoolean("altered"),
                row.getString("state").equals("reloading"),
                position,
                row.getLong("rows"));
    }

    /** Notes the table that has just been made or emptied for a view. */
    void adopt(String view) {
        session.update(
                "INSERT INTO " + name() + " (view, state, relation) VALUES (?, 'running', to_regclass(?))"
                        + " ON CONFLICT (view) DO UPDATE SET state = excluded.state, relation = excluded.relation",
                view,
                tableOf(view));
        noteColumns(view);
        new EditTrigger(session).install();
    }

    /** Notes the columns that the sink has just left a view's table with. */
    void noteColumns(String view) {
        session.update("UPDATE " + name() + " SET columns = " + PRESENT_COLUMNS + " WHERE view = ?", view);
    }

    /** The views whose tables others have written. */
    List<String> edited() {
        return session.query("SELECT view FROM " + name() + " WHERE state = 'reloading'", row -> row.getString(1));
    }

    /** Says false if the view's name no longer leads to the table that was made for it, as the sink left it. */
    boolean advance(ViewManifest manifest) {
        return 1
                == session.update(
                        "UPDATE " + name()
                                + " SET state = 'running', error = NULL, identity = ?, revision = ?, version = ?,"
                                + " transaction = ?, committed_at = ?, rows = ?, digest = ?, chain = ?"
                                + " WHERE view = ? AND state <> 'reloading' AND relation = to_regclass(?) AND columns = "
                                + PRESENT_COLUMNS,
                        manifest.identity(),
                        manifest.revision(),
                        manifest.version(),
                        manifest.transaction().orElse(null),
                        manifest.time().atOffset(ZoneOffset.UTC),
                        manifest.rows(),
                        manifest.digest(),
                        manifest.chain(),
                        manifest.view(),
                        tableOf(manifest.view()));
    }

    void fail(String view, LockstepException cause) {
        session.update(
                "INSERT INTO " + name() + " (view, state, error) VALUES (?, 'failed', ?)"
                        + " ON CONFLICT (view) DO UPDATE SET state = excluded.state, error = excluded.error",
                view,
                RowText.withoutNul(cause.report()));
    }

    void repairing(String view, boolean isRepairing) {
        session.update(
                "UPDATE " + name() + " SET state = ? WHERE view = ? AND state IN ('running', 'repairing')",
                isRepairing ? "repairing" : "running",
                view);
    }

    /** The views whose tables have checks that wait for the commit, first that of the constraint with this name. */
    List<String> withDeferredChecks(String constraint) {
        return session.query(
                "SELECT view FROM " + name() + " JOIN pg_trigger ON tgrelid = relation"
                        + " JOIN pg_constraint c ON c.oid = tgconstraint WHERE tginitdeferred"
                        + " ORDER BY conname = ? DESC, conrelid = tgrelid DESC, view",
                row -> row.getString(1),
                constraint);
    }

    void retire(String view) {
        session.update("UPDATE " + name() + " SET state = 'retired', error = NULL WHERE view = ?", view);
    }

    /** Takes the position away, so that the view is sent whole. */
    void markForReload(String view) {
        session.update("UPDATE " + name() + " SET state = 'reloading', chain = NULL WHERE view = ?", view);
    }
}
