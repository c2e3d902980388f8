package dev.lockstep.sql.internal;

import dev.lockstep.sql.internal.syntax.Tokens;
import java.util.List;

/** The statements that cannot matter to a table's columns or to a view. Each is listed, so that a misspelt one is refused. */
final class IgnoredStatements {
    private static final List<String> COMMANDS = phrases("""
            set, reset, comment, grant, revoke, begin, start transaction, commit, end, analyze, vacuum, security label,
            refresh materialized view, alter default privileges, alter view, alter materialized view,
            select pg_catalog . set_config, select pg_catalog . setval""");

    /** What may be created or altered. */
    private static final List<String> OBJECTS = phrases("""
            index, schema, sequence, unlogged sequence, extension, domain, collation, function, procedure, routine,
            aggregate, operator, cast, conversion, default conversion, transform, language, procedural language,
            trusted language, trusted procedural language, trigger, constraint trigger, event trigger, rule, policy,
            publication, subscription, statistics, text search, access method, server, foreign data wrapper,
            foreign table, role, user, database, tablespace""");

    private IgnoredStatements() {}

    static boolean include(Tokens statement) {
        Tokens tokens = statement.copy();
        if (COMMANDS.stream().anyMatch(tokens::at)) {
            return true;
        }
        return (tokens.take("create or replace") || tokens.take("create") || tokens.take("alter"))
                && OBJECTS.stream().anyMatch(tokens::at);
    }

    private static List<String> phrases(String list) {
        return List.of(list.split(",\\s+"));
    }
}
