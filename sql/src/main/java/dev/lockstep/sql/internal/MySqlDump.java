package dev.lockstep.sql.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.mysql.ddl.internal.ColumnsInEvents;
import dev.lockstep.mysql.ddl.internal.MySqlTable;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import dev.lockstep.sql.internal.syntax.Lexer;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.table.TableStatements;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the statements that mysqldump writes. Each contains syntax that PostgreSQL's SQL lacks, so the two can share a
 * flow.
 */
final class MySqlDump implements Lexer.Dialect {
    /** The comment that starts MariaDB's dumps is among these, since no semicolon follows it. */
    private static final Pattern BLANK = Pattern.compile(
            "\\s++|--[^\\n\\r]*+|/\\*(?!M?!\\d{5})(?:(?!/\\*).)*?\\*/|/\\*M?!999999\\\\-[^*]*+\\*/", Pattern.DOTALL);

    /** A name in backticks, a comment that holds code, a variable, or a sequence's next number. */
    private static final Pattern STATEMENT = Pattern.compile(
            "(?i)(?:create|drop|alter|use|lock)\\s(?!\\s*materialized\\s+view\\s+\\w)[a-z\\s]{0,40}(?:/\\*!\\d{5}[a-z\\s]*\\*/\\s*)?`|/\\*M?!\\d{5}|set\\s+@|(?:do|select) setval\\(`|unlock tables");

    /** Triggers and routines stand between two of these commands of the client's. */
    private static final Pattern PROGRAMS =
            Pattern.compile("DELIMITER ;;.*?^DELIMITER ;$", Pattern.DOTALL | Pattern.MULTILINE);

    private final TableStatements tables;
    private final List<Caveat> caveats = new ArrayList<>();
    private @Nullable String database;

    MySqlDump(TableStatements tables) {
        this.tables = tables;
    }

    /** A dump does not tell whether its server logs cascades, and most do not. */
    List<Caveat> caveats() {
        return caveats;
    }

    @Override
    public int skipBlanks(String text, int offset) {
        Matcher blank = BLANK.matcher(text);
        int end = offset;
        while (blank.region(end, text.length()).lookingAt()) {
            end = blank.end();
        }
        return end;
    }

    @Override
    public int read(Location start) {
        String text = start.text();
        Matcher programs = PROGRAMS.matcher(text).region(start.offset(), text.length());
        if (programs.lookingAt()) {
            return programs.end();
        }
        if (!STATEMENT.matcher(text).region(start.offset(), text.length()).lookingAt()) {
            return start.offset();
        }
        TokenCursor words = TokenCursor.read(text, start.offset(), true);
        try {
            take(words, start);
        } catch (LockstepException e) {
            throw start.locate(e);
        }
        return words.end();
    }

    private void take(TokenCursor words, Location start) {
        if (words.at("create table")) {
            MySqlTable table = MySqlTable.read(words.copy(), database);
            caveats.addAll(ColumnsInEvents.defaults(words, table));
            tables.add(table.relationInEvents(), table.collations(), start);
            caveats.addAll(table.caveats(false));
        } else if (words.has("create table", "create materialized view")) {
            throw ErrorCode.SQL_SYNTAX.error(
                    "a view cannot have names in backticks, and each statement must end in a semicolon");
        } else if (words.at("alter table") && !words.has("disable keys", "enable keys")) {
            throw start.unsupported("MySQL's ALTER TABLE");
        } else if (words.take("use")) {
            database = words.name();
        }
    }
}
