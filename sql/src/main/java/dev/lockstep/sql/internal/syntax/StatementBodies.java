package dev.lockstep.sql.internal.syntax;

import java.util.List;
import java.util.stream.Stream;

/** Finds where a semicolon does not end a statement: among a rule's actions, and in a routine's BEGIN ATOMIC. */
final class StatementBodies {
    private boolean isRule;
    private int depth;

    /** Takes note of the last of a statement's tokens so far. */
    void follow(List<Token> statement) {
        int last = statement.size() - 1;
        Token token = statement.get(last);
        if (last == 0 || !statement.get(0).is("create")) {
            return;
        }
        Token previous = statement.get(last - 1);
        if (isRule) {
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
        } else if (depth > 0) {
            boolean isLabel = previous.is("as") || previous.is(".");
            depth += isLabel ? 0 : token.is("case") ? 1 : token.is("end") ? -1 : 0;
        } else if (token.is("atomic") && previous.is("begin") && creates(statement, "function", "procedure")) {
            depth = 1;
        } else {
            isRule = last <= 3 && creates(statement, "rule");
        }
    }

    boolean isOpen() {
        return depth > 0;
    }

    private static boolean creates(List<Token> statement, String... objects) {
        int place = statement.get(1).is("or") ? 3 : 1;
        return place < statement.size() && Stream.of(objects).anyMatch(statement.get(place)::is);
    }
}
