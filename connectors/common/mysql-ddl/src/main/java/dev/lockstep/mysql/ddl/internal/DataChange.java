package dev.lockstep.mysql.ddl.internal;

import static java.util.stream.Collectors.joining;

import dev.lockstep.format.internal.type.RelationName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The tables that a data-changing statement writes, for a statement that the binlog holds as text and not as rows. It
 * writes other tables only if a target is a view, has a trigger or is the parent of a cascade, or if it calls a stored
 * function.
 *
 * @param targets the tables or views that it may write, without those that it surely only reads
 *
 * @param calls each name that a parenthesis follows: keywords, built-in functions and stored ones
 *
 * @param hasOtherTargets whether it has some in parentheses, which are not listed
 */
public record DataChange(List<RelationName> targets, Set<RelationName> calls, boolean hasOtherTargets) {
    private static final String[] MODIFIERS = {"low_priority", "high_priority", "delayed", "quick", "ignore", "history"
    };

    /** Nothing for a statement of another kind. */
    static Optional<DataChange> read(TokenCursor words, @Nullable String database) {
        // MariaDB's ANALYZE runs the statement that it explains.
        if (words.take("analyze") && words.take("format =")) {
            words.next();
        }
        Set<RelationName> calls = words.calls();
        if (words.take("with")) {
            while (!words.at("update", "delete", "select")) {
                words.skip();
            }
        }
        if (words.take("insert", "replace")) {
            skipModifiers(words);
            words.take("into");
            return Optional.of(into(words, database));
        } else if (words.take("load data", "load xml")) {
            return words.after("into table").map(rest -> into(rest, database));
        } else if (words.take("update")) {
            skipModifiers(words);
            return Optional.of(joining(words, database, calls));
        } else if (words.take("delete")) {
            TokenCursor from = words.after("from").orElse(words);
            return Optional.of(
                    joining(from.after("using").filter(list -> !list.at("(")).orElse(from), database, calls));
        }
        return words.at("select", "do", "call")
                ? Optional.of(new DataChange(List.of(), calls, words.at("call")))
                : Optional.empty();
    }

    private static void skipModifiers(TokenCursor words) {
        while (words.at(MODIFIERS)) {
            words.next();
        }
    }

    private static DataChange into(TokenCursor words, @Nullable String database) {
        RelationName target = words.relationName(database);
        return new DataChange(List.of(target), words.calls(), false);
    }

    /** Any table of an UPDATE's or a DELETE's join may be written. */
    private static DataChange joining(TokenCursor words, @Nullable String database, Set<RelationName> calls) {
        List<RelationName> targets = new ArrayList<>();
        boolean hasOthers = false;
        boolean isAtTable = true;
        while (!words.atEnd() && !words.at("set", "where", "order by", "returning")) {
            if (isAtTable && words.atName()) {
                targets.add(words.relationName(database));
                isAtTable = false;
            } else {
                hasOthers |= isAtTable;
                isAtTable = words.at(",", "join", "straight_join");
                words.skip();
            }
        }
        return new DataChange(List.copyOf(targets), calls, hasOthers);
    }
}
