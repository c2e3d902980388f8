package dev.lockstep.debezium.mysql.internal.table;

import static java.util.Objects.requireNonNull;

import dev.lockstep.debezium.mysql.internal.log.LoggedStatement;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.mysql.Words;
import dev.lockstep.format.internal.type.RelationName;
import org.jspecify.annotations.Nullable;

/** Tells what a logged statement does to one table. */
final class StatementReader {
    private static final String[] DATA_CHANGES = {
        "insert", "replace", "update", "delete", "load", "with", "select", "do", "call"
    };

    private final RelationName table;
    private final boolean ignoresCase;
    private final String database;
    private final Words words;

    enum Effect {
        NONE,
        TRUNCATION,
        ALTERATION
    }

    private StatementReader(RelationName table, boolean ignoresCase, LoggedStatement statement) {
        this.table = table;
        this.ignoresCase = ignoresCase;
        database = statement.database();
        words = withoutSettings(statement.words());
    }

    /** Fails with a {@linkplain TableStream#isLoss loss} if the table's rows can no longer be known. */
    static Effect effectOf(LoggedStatement statement, RelationName table, boolean ignoresCase) {
        try {
            return new StatementReader(table, ignoresCase, statement).read();
        } catch (LockstepException e) {
            if (e.code() != ErrorCode.SQL_SYNTAX) {
                throw e;
            }
            loseIf(
                    statement.words().mentions(table.name()),
                    "a statement that names the table cannot be read: " + e.getMessage());
            return Effect.NONE;
        }
    }

    /** The actions of an ALTER TABLE. */
    static Words actionsOf(Words statement) {
        Words words = withoutSettings(statement).after("table").orElseThrow();
        words.take("if exists");
        words.relationName(null);
        if (words.take("wait")) {
            words.next();
        }
        words.take("nowait");
        return words;
    }

    private static Words withoutSettings(Words words) {
        return words.at("set statement") ? words.after("for").orElse(words) : words;
    }

    private Effect read() {
        if (words.take("truncate table", "truncate")) {
            return takeTable(words) ? Effect.TRUNCATION : Effect.NONE;
        } else if (words.at(
                "alter table",
                "alter online table",
                "alter ignore table",
                "alter online ignore table",
                "alter ignore online table")) {
            return alter();
        } else if (words.take("drop table", "drop tables")) {
            loseIf(words.items().stream().anyMatch(this::takeTable), "the table was dropped");
        } else if (words.take("rename table", "rename tables")) {
            loseIf(words.items().stream().anyMatch(this::takeTable), "the table was renamed");
        } else if (words.take(
                "drop database", "drop schema", "create or replace database", "create or replace schema")) {
            words.take("if exists");
            loseIf(isSame(words.name(), table.schema()), "the table's database was dropped");
        } else if (!words.at("create table if not exists")
                && words.take("create table", "create or replace table", "create or replace sequence")) {
            loseIf(takeTable(words), "the table was replaced");
        } else if (words.take("drop index")) {
            words.take("if exists");
            loseIf(
                    words.name().equalsIgnoreCase("primary")
                            && words.after("on").filter(this::takeTable).isPresent(),
                    "the table's primary key was dropped");
        } else if (words.at(DATA_CHANGES) && mayReachTable()) {
            throw ErrorCode.SOURCE_SETUP.error(
                    "a session with a binlog_format other than ROW has logged a statement in place of its rows: "
                            + words.brief());
        }
        return Effect.NONE;
    }

    private Effect alter() {
        Words rest = words.after("table").orElseThrow();
        if (takeTable(rest)) {
            loseIf(
                    words.at("alter ignore", "alter online ignore"),
                    "ALTER IGNORE TABLE may have deleted rows with no trace in the log");
            return Effect.ALTERATION;
        }
        loseIf(
                rest.after("with table", "convert table")
                        .filter(this::takeTable)
                        .isPresent(),
                "the table's rows were exchanged with a partition's");
        return Effect.NONE;
    }

    /** Through triggers, views and functions, a statement reaches tables that it does not name. Those are taken to be in its own databases. */
    private boolean mayReachTable() {
        Words ahead = words.copy();
        // A server logs this of its own accord for each MEMORY table, after a restart.
        boolean emptiesAnother = ahead.take("delete from") && !takeTable(ahead) && ahead.atEnd();
        return !emptiesAnother && (isSame(database, table.schema()) || words.mentions(requireNonNull(table.schema())));
    }

    /** Moves past a name, and tells whether it is the table's. */
    private boolean takeTable(Words at) {
        at.take("if exists");
        RelationName name = at.relationName(database);
        return isSame(name.name(), table.name()) && isSame(requireNonNull(name.schema()), table.schema());
    }

    private boolean isSame(String name, @Nullable String other) {
        return ignoresCase ? name.equalsIgnoreCase(other) : name.equals(other);
    }

    private static void loseIf(boolean happened, String cause) {
        if (happened) {
            throw ErrorCode.SCHEMA_CHANGED.error(cause);
        }
    }
}
