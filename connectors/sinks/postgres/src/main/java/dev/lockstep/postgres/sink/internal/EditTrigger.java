package dev.lockstep.postgres.sink.internal;

import java.util.List;

/**
 * A trigger that marks a table's position as {@code reloading} when another session writes the table. Readers see that
 * state at once, and the sink loads the table again. The trigger runs with the writer's rights, so it rejects a write
 * by a role that may not update the position table.
 */
record EditTrigger(SinkSession session) {
    private static final String NAME = Identifiers.OWN_PREFIX + "edited";

    /** Gives it to each of the sink's tables that lacks it. */
    void install() {
        String function = session.qualify(NAME) + "()";
        String positions = session.qualify(PositionTable.TABLE);
        if (session.isTrue("to_regprocedure(?) IS NULL", function)) {
            String body = "BEGIN UPDATE " + positions + " SET state = 'reloading', chain = NULL"
                    + " WHERE relation = TG_RELID AND state IN ('running', 'repairing'); RETURN NULL; END";
            String quoted = session.query("SELECT quote_literal(?)", row -> row.getString(1), body)
                    .get(0);
            session.execute("CREATE FUNCTION " + function + " RETURNS trigger LANGUAGE plpgsql AS " + quoted);
        }
        List<String> tables = session.query(
                "SELECT relation::text FROM " + positions + " WHERE has_table_privilege(relation, 'TRIGGER')"
                        + " AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = relation AND tgname = ?)"
                        + " AND relation IN (SELECT oid FROM pg_class WHERE relkind = 'r' AND relnamespace = to_regnamespace(?))",
                row -> row.getString(1),
                NAME,
                session.schema());
        for (String table : tables) {
            session.execute("CREATE TRIGGER " + NAME + " AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON " + table
                    + " WHEN (current_setting('application_name') <> '" + SinkSession.APPLICATION + "')"
                    + " EXECUTE FUNCTION " + function);
        }
    }
}
