package dev.lockstep.postgres.sink.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.client.internal.PostgresClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * PostgreSQL changes no column's type while a view, a trigger or a policy names it. So those are dropped for that moment and
 * made again in the same transaction, with their owners, grants, options and comments. A materialized view, a view with anything
 * else of its own, and any other kind of object are left in place, and the server's error then names them.
 */
final class ColumnDependents {
    /** Each view on the columns, and each on those in turn, after all that it reads. */
    private static final String VIEWS = """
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
            SELECT 'view', c.oid::regclass::text,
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

    /** The table's own triggers and policies that name the columns, in the same form as the views. */
    private static final String TRIGGERS_AND_POLICIES = """
            WITH named AS (
                SELECT DISTINCT classid, objid, attrelid FROM pg_depend
                JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
                WHERE refclassid = 'pg_class'::regclass AND refobjid = to_regclass(?)
                  AND '"' || replace(attname, '"', '""') || '"' = ANY (?::text[]))
            SELECT 'trigger', format('%I ON %s', tgname, tgrelid::regclass), pg_get_triggerdef(t.oid),
                   format('ALTER TABLE %2$s %3$s TRIGGER %1$I; COMMENT ON TRIGGER %1$I ON %2$s IS %4$L', tgname, tgrelid::regclass,
                          CASE tgenabled WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA' WHEN 'A' THEN 'ENABLE ALWAYS'
                                         ELSE 'ENABLE' END,
                          obj_description(t.oid, 'pg_trigger'))
            FROM named JOIN pg_trigger t ON classid = 'pg_trigger'::regclass AND t.oid = objid AND tgrelid = attrelid
            UNION ALL
            SELECT 'policy', format('%I ON %s', polname, polrelid::regclass),
                   format('CREATE POLICY %I ON %s AS %s FOR %s TO %s %s %s', polname, polrelid::regclass,
                          CASE WHEN polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END,
                          CASE polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE'
                                      WHEN '*' THEN 'ALL' END,
                          (SELECT string_agg(CASE role WHEN 0 THEN 'PUBLIC' ELSE role::regrole::text END, ', ')
                           FROM unnest(polroles) AS role),
                          'USING (' || pg_get_expr(polqual, polrelid) || ')',
                          'WITH CHECK (' || pg_get_expr(polwithcheck, polrelid) || ')'),
                   format('COMMENT ON POLICY %I ON %s IS %L', polname, polrelid::regclass, obj_description(p.oid, 'pg_policy'))
            FROM named JOIN pg_policy p ON classid = 'pg_policy'::regclass AND p.oid = objid AND polrelid = attrelid""";

    /** Default privileges give a new view grants that the old one may not have had. */
    private static final String REVOKE_DEFAULTS = """
            SELECT DISTINCT format('REVOKE ALL ON %s FROM %s', c.oid::regclass,
                                   CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
            FROM pg_class c, aclexplode(relacl) WHERE c.oid = to_regclass(?) AND grantee <> relowner""";

    /** @param name as DROP takes it after the kind */
    private record Dependent(String kind, String name, String creation, String properties) {}

    private ColumnDependents() {}

    /** The quoted names of the columns on which something depends that is in the way of a new type. */
    static Set<String> columnsWithAny(SinkSession session, String table) {
        return Set.copyOf(session.query("""
                SELECT attname FROM pg_depend JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
                WHERE refclassid = 'pg_class'::regclass AND refobjid = to_regclass(?) AND deptype = 'n'
                  AND classid <> 'pg_constraint'::regclass""", row -> PostgresClient.quote(row.getString(1)), table));
    }

    /** @param columns the quoted names of those whose types {@code alteration} changes */
    static void around(SinkSession session, String table, List<String> columns, Runnable alteration) {
        List<Dependent> dependents = new ArrayList<>();
        for (String query : List.of(VIEWS, TRIGGERS_AND_POLICIES)) {
            dependents.addAll(session.query(
                    query,
                    row -> new Dependent(row.getString(1), row.getString(2), row.getString(3), row.getString(4)),
                    table,
                    columns.toArray(String[]::new)));
        }
        for (int index = dependents.size() - 1; index >= 0; index--) {
            session.execute("DROP " + dependents.get(index).kind() + " "
                    + dependents.get(index).name());
        }
        alteration.run();
        for (Dependent dependent : dependents) {
            makeAgain(session, dependent);
        }
    }

    private static void makeAgain(SinkSession session, Dependent dependent) {
        try {
            session.execute(dependent.creation());
            if (dependent.kind().equals("view")) {
                session.query(REVOKE_DEFAULTS, row -> row.getString(1), dependent.name())
                        .forEach(session::execute);
            }
            session.execute(dependent.properties());
        } catch (LockstepException e) {
            throw e.code() == ErrorCode.SINK_REFUSED
                    ? ErrorCode.SINK_VIEW_FAILED.error(
                            "a column's type must change, and the " + dependent.kind() + " " + dependent.name()
                                    + " that reads it cannot be made again: " + e.plainMessage(),
                            e)
                    : e;
        }
    }
}
