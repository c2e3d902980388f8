package dev.lockstep.postgres.sink.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.util.List;

/**
 * PostgreSQL changes no column's type while a view reads it. So the user's views are dropped for that moment and made again, in
 * the same transaction, with their owners, grants, options and comments. A materialized view, or one with anything else of
 * its own, is left in place, and the server's error then names it.
 */
final class DependentViews {
    /** Each view on the columns, and each on those in turn, after all that it reads. */
    private static final String FIND = """
            WITH RECURSIVE readers (reader, depth) AS (
                SELECT ev_class, 1 FROM pg_depend d
                JOIN pg_rewrite r ON r.oid = objid AND classid = 'pg_rewrite'::regclass
                JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
                WHERE refclassid = 'pg_class'::regclass AND refobjid = to_regclass(?)
                  AND '"' || replace(attname, '"', '""') || '"' = ANY (?::text[])
                UNION
                SELECT ev_class, depth + 1 FROM readers
                JOIN pg_depend d ON refclassid = 'pg_class'::regclass AND refobjid = reader
                JOIN pg_rewrite r ON r.oid = objid AND classid = 'pg_rewrite'::regclass
                WHERE ev_class <> reader AND depth < 100)
            SELECT c.oid::regclass::text,
                   format('CREATE VIEW %I.%I %s AS %s', nspname, relname,
                          'WITH (' || (SELECT string_agg(format('%I = %L', option_name, option_value), ', ')
                                       FROM pg_options_to_table(reloptions)) || ')',
                          pg_get_viewdef(c.oid)),
                   concat_ws(';',
                       format('COMMENT ON VIEW %s IS %L', c.oid::regclass, obj_description(c.oid, 'pg_class')),
                       (SELECT string_agg(format('COMMENT ON COLUMN %s.%I IS %L', c.oid::regclass, attname,
                                                 col_description(c.oid, attnum)), ';')
                        FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0),
                       format('ALTER VIEW %s OWNER TO %s', c.oid::regclass, relowner::regrole),
                       (SELECT string_agg(format('GRANT %s %s ON %s TO %s %s', privilege_type, part, c.oid::regclass,
                                                 CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
                                                 CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END), ';')
                        FROM (SELECT '', coalesce(relacl, acldefault('r', relowner))
                              UNION ALL
                              SELECT format('(%I)', attname), attacl FROM pg_attribute WHERE attrelid = c.oid) AS acls (part, acl),
                             aclexplode(acl)))
            FROM (SELECT reader, max(depth) AS depth FROM readers GROUP BY reader) AS found
            JOIN pg_class c ON c.oid = reader JOIN pg_namespace n ON n.oid = relnamespace
            WHERE relkind = 'v' AND relpersistence = 'p'
              AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid)
              AND NOT EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid AND rulename <> '_RETURN')
              AND NOT EXISTS (SELECT FROM pg_attrdef WHERE adrelid = c.oid)
              AND NOT EXISTS (SELECT FROM pg_seclabel WHERE objoid = c.oid AND classoid = 'pg_class'::regclass)
            ORDER BY depth""";

    /** Default privileges give a new view grants that the old one may not have had. */
    private static final String REVOKE_DEFAULTS = """
            SELECT DISTINCT format('REVOKE ALL ON %s FROM %s', c.oid::regclass,
                                   CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
            FROM pg_class c, aclexplode(relacl) WHERE c.oid = to_regclass(?) AND grantee <> relowner""";

    private record View(String name, String creation, String properties) {}

    private DependentViews() {}

    /** @param columns the quoted names of those whose types {@code alteration} changes */
    static void around(SinkSession session, String table, List<String> columns, Runnable alteration) {
        List<View> views = session.query(
                FIND,
                row -> new View(row.getString(1), row.getString(2), row.getString(3)),
                table,
                columns.toArray(String[]::new));
        for (int index = views.size() - 1; index >= 0; index--) {
            session.execute("DROP VIEW " + views.get(index).name());
        }
        alteration.run();
        for (View view : views) {
            makeAgain(session, view);
        }
    }

    private static void makeAgain(SinkSession session, View view) {
        try {
            session.execute(view.creation());
            session.query(REVOKE_DEFAULTS, row -> row.getString(1), view.name()).forEach(session::execute);
            session.execute(view.properties());
        } catch (LockstepException e) {
            throw e.code() == ErrorCode.SINK_REFUSED
                    ? ErrorCode.SINK_VIEW_FAILED.error(
                            "a column's type must change, and the view " + view.name()
                                    + " that reads it cannot be made again: " + e.plainMessage(),
                            e)
                    : e;
        }
    }
}
