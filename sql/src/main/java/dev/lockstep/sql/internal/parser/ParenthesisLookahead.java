package dev.lockstep.sql.internal.parser;

import dev.lockstep.sql.internal.syntax.Token;
import dev.lockstep.sql.internal.syntax.Tokens;
import java.util.List;

/** Looks ahead through parentheses, so that the parser never has to go back. */
final class ParenthesisLookahead {
    private static final int MAX_NESTING = 100;
    private static final List<String> AFTER_QUERY =
            List.of(")", "union", "intersect", "except", "order", "limit", "offset", "fetch", "for");

    private ParenthesisLookahead() {}

    static void checkNesting(List<Token> tokens) {
        int depth = 0;
        boolean isLabel = false;
        for (Token token : tokens) {
            if (token.is("(") || token.is("[") || (token.is("case") && !isLabel)) {
                token.location().checkLimit("levels of nesting", ++depth, MAX_NESTING);
            } else if (token.is(")") || token.is("]") || (token.is("end") && !isLabel)) {
                depth--;
            }
            isLabel = token.is(".") || token.is("as");
        }
    }

    /** Whether a query in parentheses comes next: {@code ((SELECT 1) LIMIT 1)} is one, {@code ((SELECT 1) + 1)} is not. */
    static boolean atQuery(Tokens tokens) {
        Tokens ahead = tokens.copy();
        int undecided = 0;
        while (ahead.take("(")) {
            undecided++;
        }
        if (undecided == 0 || !(ahead.at("select") || ahead.at("with") || ahead.at("values (") || ahead.at("table"))) {
            return false;
        }
        for (int depth = undecided; undecided > 1 && !ahead.atEnd(); ) {
            Token token = ahead.next();
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
            if (depth < undecided) {
                if (AFTER_QUERY.stream().noneMatch(ahead::at)) {
                    return false;
                }
                undecided = depth;
            }
        }
        return true;
    }
}
