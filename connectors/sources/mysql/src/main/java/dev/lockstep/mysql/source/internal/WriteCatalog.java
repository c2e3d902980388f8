package dev.lockstep.mysql.source.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.mysql.ddl.internal.DataChange;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.Grants;
import dev.lockstep.mysql.source.internal.server.MySqlAddress;
import dev.lockstep.mysql.source.internal.server.MySqlFailures;
import dev.lockstep.mysql.source.internal.server.MySqlServerRequirements;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Asks the server whether a statement can write more than its targets, and remembers the answers. */
final class WriteCatalog {
    private static final int SYNTAX_ERROR = 1064;
    private static final int WRONG_ARGUMENT_COUNT = 1582;

    /** Percona Toolkit logs statements on these tables of its own all day, and gives them no trigger. */
    private static final Set<String> TOOL_TABLES = Set.of("heartbeat", "checksums");

    private final MySqlAddress address;
    private final Map<RelationName, Optional<String>> targets = new HashMap<>();
    private final Map<String, Boolean> builtIn = new HashMap<>();
    private @Nullable List<String> views;
    private @Nullable BinlogPosition readAt;

    WriteCatalog(MySqlAddress address) {
        this.address = address;
    }

    /** The server allows no trigger in its own database, where RDS keeps its heartbeat. */
    static boolean isServersOwn(DataChange change) {
        return !change.targets().isEmpty()
                && change.targets().stream().allMatch(table -> "mysql".equals(table.schema()));
    }

    /** Where the log ended when the newest answer had been given. */
    Optional<BinlogPosition> readAt() {
        return Optional.ofNullable(readAt);
    }

    void forget() {
        targets.clear();
        views = null;
    }

    /** How a statement may write beyond its targets, for people, or nothing if it cannot. */
    Optional<String> indirectWrite(DataChange change, TokenCursor statement) {
        if (change.hasOtherTargets()) {
            return Optional.of("its tables cannot all be told");
        }
        Optional<String> call = change.calls().stream()
                .filter(name -> name.schema() != null || !builtIn.computeIfAbsent(name.name(), this::isBuiltIn))
                .findFirst()
                .map(name -> "it calls the stored function " + name);
        if (call.isPresent() || isServersOwn(change)) {
            return call;
        }
        return views().stream()
                .filter(statement::mentions)
                .findFirst()
                .map(view -> "it names the view " + view)
                .or(() -> change.targets().stream()
                        .flatMap(table -> targets.computeIfAbsent(table, this::indirectWriteOf).stream())
                        .findFirst());
    }

    /**
     * Prepares a call of the name in a database that has no routines. A keyword or a built-in function then parses, or
     * fails in the parser.
     */
    private boolean isBuiltIn(String name) {
        if (!name.matches("\\w+")) {
            return false;
        }
        return ask(session -> {
            session.execute("USE information_schema");
            try {
                session.execute("PREPARE probe FROM 'SELECT " + name + "()'");
                return true;
            } catch (LockstepException e) {
                if (!MySqlFailures.isAnswer(e)) {
                    throw e;
                }
                return MySqlFailures.isAnyOf(e, SYNTAX_ERROR, WRONG_ARGUMENT_COUNT);
            }
        });
    }

    private List<String> views() {
        if (views == null) {
            views = ask(session -> session.query(
                    "SELECT table_name FROM information_schema.views WHERE table_schema NOT IN ('sys', 'mysql')",
                    row -> row.getString(1)));
        }
        return views;
    }

    private Optional<String> indirectWriteOf(RelationName table) {
        return ask(session -> {
            if (table.schema() == null || !Grants.read(session).holdsOn(table, "TRIGGER")) {
                return TOOL_TABLES.contains(table.name())
                        ? Optional.empty()
                        : Optional.of("the account lacks the TRIGGER privilege to see the triggers of " + table);
            } else if (!exists(session, "tables WHERE table_schema = %s AND table_name = %s", table)) {
                return Optional.of(table + " no longer exists");
            } else if (exists(session, "triggers WHERE event_object_schema = %s AND event_object_table = %s", table)) {
                return Optional.of(table + " has a trigger");
            }
            String cascades =
                    "referential_constraints WHERE unique_constraint_schema = %s AND referenced_table_name = %s"
                            + " AND concat(update_rule, delete_rule) RLIKE 'CASCADE|SET'";
            return MySqlServerRequirements.logsCascades(session) && exists(session, cascades, table)
                    ? Optional.of("a foreign key with an action refers to " + table)
                    : Optional.empty();
        });
    }

    private static boolean exists(MySqlSession session, String rows, RelationName table) {
        String sql = "SELECT count(*) FROM information_schema."
                + rows.formatted(
                        TokenCursor.literal(requireNonNull(table.schema())), TokenCursor.literal(table.name()));
        return !session.text(sql).equals("0");
    }

    private <T> T ask(Function<MySqlSession, T> question) {
        try (MySqlSession session = MySqlSession.open(address)) {
            T answer = question.apply(session);
            readAt = BinlogPosition.current(session);
            return answer;
        }
    }
}
