package dev.lockstep.sql.internal;

import dev.lockstep.sql.internal.syntax.Tokens;

/** Tells the statements that pg_dump wrote from those that a person put around them. */
final class PgDump {
    private static final String FIRST_QUERY = "select pg_catalog . set_config";
    private static final String LAST_COMMENT = "-- PostgreSQL database dump complete";

    private final String text;

    /** The offset at which the latest dump ends. */
    private int end;

    PgDump(String text) {
        this.text = text;
    }

    /** Call it for each statement in turn. A dump empties the search path first, and then gives each name its schema. */
    boolean holds(Tokens statement) {
        int start = statement.peek().start();
        if (start >= end && statement.at(FIRST_QUERY)) {
            int last = text.indexOf(LAST_COMMENT, start);
            end = last < 0 ? text.length() : last;
        }
        return start < end && hasQualifiedSubject(statement.copy());
    }

    private static boolean hasQualifiedSubject(Tokens tokens) {
        while (!tokens.atEnd() && !tokens.take("table") && !tokens.take("view")) {
            tokens.next();
        }
        tokens.take("if exists");
        tokens.take("only");
        return tokens.peek(1).is(".");
    }
}
