package dev.lockstep.mysql.source.internal.server;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The privileges of a session's account, with those of its active roles. */
public record Grants(List<String> lines) {
    public static Grants read(MySqlSession session) {
        return new Grants(session.query("SHOW GRANTS", row -> row.getString(1)));
    }

    /** The statement that gives a session's account a privilege. */
    public static String statement(MySqlSession session, String privilege, String on) {
        String account = session.text("SELECT current_user()");
        int at = account.lastIndexOf('@');
        return "GRANT " + privilege + " ON " + on + " TO " + TokenCursor.quote(account.substring(0, at)) + "@"
                + TokenCursor.quote(account.substring(at + 1)) + ";";
    }

    boolean holdsGlobally(String... anyOf) {
        return scopesOf(anyOf).anyMatch(scope -> scope.at("* . *"));
    }

    public boolean allowsGlobalReadLock() {
        return holdsGlobally("RELOAD", "FLUSH_TABLES");
    }

    public boolean holdsOn(RelationName table, String privilege) {
        return scopesOf(privilege).anyMatch(scope -> covers(scope, table));
    }

    /** What follows the ON of each grant of one of some privileges. */
    private Stream<TokenCursor> scopesOf(String... anyOf) {
        return lines.stream()
                .map(TokenCursor::of)
                .filter(grant -> grant.take("grant")
                        && grant.copy().items().stream()
                                .anyMatch(privilege -> privilege.at("all privileges") || privilege.at(anyOf)))
                .flatMap(grant -> grant.after("on").stream());
    }

    private static boolean covers(TokenCursor scope, RelationName table) {
        if (scope.at("* . *")) {
            return true;
        }
        String database = scope.next();
        if (scope.take(". *")) {
            return requireNonNull(table.schema()).matches(regexOf(database));
        }
        return scope.take(".") && new RelationName(database, scope.next()).equals(table);
    }

    /** A grant on a whole database names it with the wildcards of LIKE. */
    private static String regexOf(String like) {
        return Pattern.compile("\\\\?(.)").matcher(like).replaceAll(part -> switch (part.group()) {
            case "%" -> ".*";
            case "_" -> ".";
            default -> Matcher.quoteReplacement(Pattern.quote(part.group(1)));
        });
    }
}
