package dev.lockstep.postgres.source.internal.catalog;

import dev.lockstep.postgres.source.internal.server.PostgresSession;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The optional event trigger, which writes a message to the log in the transaction of each DDL statement. The message holds only
 * OIDs and column numbers, and {@code DdlMessage} reads it.
 */
public final class DdlTrigger {
    /** The prefix of its messages. */
    public static final String PREFIX = "lockstep_ddl";

    /** In place of the stamp of a trigger that cannot be relied on. */
    public static final long ABSENT = 0;

    private static final List<String> EVENTS =
            List.of("ddl_command_start", "ddl_command_end", "sql_drop", "table_rewrite");

    // DETACH CONCURRENTLY hides its partition in a first transaction, which only the start of the command is part of.
    // A change to this text makes the installed triggers count as absent, until they are installed again.
    private static final String BODY = """

            DECLARE words text;
            BEGIN
              BEGIN
                IF tg_event = 'ddl_command_start' THEN
                  IF tg_tag = 'ALTER TABLE' AND current_query() ~* 'concurrently' THEN words := '*'; END IF;
                ELSIF tg_event = 'table_rewrite' THEN
                  IF pg_event_trigger_table_rewrite_reason() & 1 = 1 THEN words := 'u' || pg_event_trigger_table_rewrite_oid(); END IF;
                ELSIF tg_event = 'sql_drop' THEN
                  SELECT string_agg(DISTINCT CASE WHEN object_type LIKE '%table' THEN 't' || objid
                    WHEN object_type = 'table column' THEN 'c' || objid || ':' || objsubid ELSE '*' END, ' ')
                  INTO words FROM pg_event_trigger_dropped_objects()
                  WHERE NOT is_temporary AND (object_type IN ('table', 'foreign table', 'table column')
                    OR original AND object_type IN ('type', 'schema', 'extension'));
                ELSIF tg_tag ~ '^ALTER (TYPE|SCHEMA|INDEX|PUBLICATION)' THEN words := '*';
                ELSIF tg_tag ~ '^(CREATE|ALTER) (FOREIGN )?TABLE$' THEN
                  WITH RECURSIVE named(member) AS (
                    SELECT objid FROM pg_event_trigger_ddl_commands()
                    WHERE classid = 'pg_class'::regclass AND schema_name <> 'pg_temp'
                  ), command(member) AS (
                    SELECT member FROM named JOIN pg_class c ON c.oid = member JOIN pg_type t ON t.oid = reltype
                    WHERE relkind <> 'r' OR relhassubclass OR age(t.xmin) <= 0 OR EXISTS (SELECT FROM pg_inherits WHERE inhrelid = member)
                  ), below(member) AS (
                    TABLE command UNION SELECT inhrelid FROM below JOIN pg_inherits ON inhparent = member
                  ), above(member, child) AS (
                    SELECT member, 0::oid FROM command
                    UNION SELECT inhparent, inhrelid FROM command JOIN pg_inherits i ON member IN (inhparent, inhrelid)
                      WHERE age(i.xmin) <= 0 AND (tg_tag LIKE 'ALTER%' OR NOT (SELECT relispartition FROM pg_class WHERE oid = inhrelid))
                    UNION SELECT inhparent, child FROM above JOIN pg_inherits ON inhrelid = member)
                  SELECT string_agg(word, ' ') INTO words FROM (
                    SELECT 't' || member || CASE child WHEN 0 THEN '' ELSE ':' || child END FROM above
                    UNION SELECT 't' || member FROM below
                    UNION SELECT 'c' || member || ':' || attnum FROM named JOIN pg_attribute a ON attrelid = member
                      WHERE attnum > 0 AND age(a.xmin) <= 0) listed(word);
                END IF;
              EXCEPTION WHEN OTHERS THEN words := '*';
              END;
              IF words IS NOT NULL THEN PERFORM pg_logical_emit_message(true, 'lockstep_ddl', words); END IF;
            EXCEPTION WHEN OTHERS THEN NULL;
            END
            """;

    /** The schema is made anew, because a role that owned it or the function could have its own code run by a superuser. */
    private static final String FUNCTION = """
            -- Optional, for a superuser: an event trigger that marks each migration in the log. A view that needs a repair then
            -- keeps every revision before the migration. To remove it: DROP SCHEMA lockstep_ddl CASCADE
            DROP SCHEMA IF EXISTS lockstep_ddl CASCADE;
            CREATE SCHEMA lockstep_ddl;
            CREATE FUNCTION lockstep_ddl.announce() RETURNS event_trigger
            LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$""";

    /** Unless it is enabled ALWAYS, a session in the role of a replica does not fire it. */
    private static final String TRIGGER = """
            CREATE EVENT TRIGGER lockstep_EVENT_NAME ON EVENT_NAME EXECUTE FUNCTION lockstep_ddl.announce();
            ALTER EVENT TRIGGER lockstep_EVENT_NAME ENABLE ALWAYS;""";

    /** A transaction that is older than the trigger may yet commit DDL for which it did not fire. */
    private static final String STAMP = """
            SELECT CASE count(DISTINCT evtevent) WHEN ? THEN sum(t.xmin::text::bigint + p.xmin::text::bigint) ELSE 0 END
            FROM pg_event_trigger t JOIN pg_proc p ON p.oid = evtfoid
            WHERE evtname = 'lockstep_' || evtevent AND evtenabled = 'A' AND evttags IS NULL AND prosecdef
              AND age(t.xmin) NOT BETWEEN 0 AND age(pg_snapshot_xmin(pg_current_snapshot())::xid)
              AND regexp_replace(prosrc, '\\s+', ' ', 'g') = regexp_replace(?, '\\s+', ' ', 'g')""";

    private DdlTrigger() {}

    /** The statements that install it, or install it anew. They need a superuser. */
    public static String script() {
        return FUNCTION + BODY + "$$;\n"
                + EVENTS.stream()
                        .map(event -> TRIGGER.replace("EVENT_NAME", event))
                        .collect(Collectors.joining("\n"));
    }

    /** A number that stays the same for as long as the trigger stays enabled and unchanged, or {@link #ABSENT}. */
    public static long stamp(PostgresSession session) {
        return session.queryOne(STAMP, row -> row.getLong(1), EVENTS.size(), BODY);
    }
}
