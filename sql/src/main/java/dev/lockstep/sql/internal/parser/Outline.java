package dev.lockstep.sql.internal.parser;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.Token;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import net.sf.jsqlparser.parser.ASTNodeAccess;

/**
 * A query as JSqlParser sees it: the keywords that give it structure, and a placeholder for everything else.
 *
 * <p>JSqlParser reads many dialects at once, with a lexer and an operator precedence that are not PostgreSQL's. So it
 * never sees a name, a literal or a real operator. {@code SELECT n < 2 IS TRUE AS low} becomes {@code SELECT p0 + p1 +
 * p2 + p3 AS p4}, and {@link Precedence} later gives each such chain its shape. A clause that the outline does not spell
 * out cannot be parsed, and so cannot be ignored by mistake.
 */
final class Outline {
    private static final String PLACEHOLDER = "p";

    private final StringBuilder text = new StringBuilder();
    /** The token behind each line of the text, which is how JSqlParser's positions lead back to the flow. */
    private final List<Token> origins = new ArrayList<>();

    private final List<Piece> pieces = new ArrayList<>();
    private final BitSet unread = new BitSet();

    void write(String words, Token origin) {
        text.append(words).append('\n');
        origins.add(origin);
    }

    String placeholder(Piece piece) {
        unread.set(pieces.size());
        pieces.add(piece);
        return PLACEHOLDER + (pieces.size() - 1);
    }

    String text() {
        return text.toString();
    }

    Token origin(int line) {
        return origins.get(Math.max(1, Math.min(line, origins.size())) - 1);
    }

    /** Where one of JSqlParser's nodes starts, if it recorded that. */
    Location locate(Object node, Location otherwise) {
        return node instanceof ASTNodeAccess access && access.getASTNode() != null
                ? origin(access.getASTNode().jjtGetFirstToken().beginLine).location()
                : otherwise;
    }

    Piece piece(String placeholder, Location near) {
        if (!placeholder.matches(PLACEHOLDER + "\\d+")) {
            throw syntaxError(near);
        }
        int index = Integer.parseInt(placeholder.substring(PLACEHOLDER.length()));
        unread.clear(index);
        return pieces.get(index);
    }

    Name name(String placeholder, Location near) {
        Piece piece = piece(placeholder, near);
        if (piece instanceof Piece.Identifier identifier) {
            return identifier.name();
        }
        throw syntaxError(piece.location());
    }

    /** The parts of a name that may have dots in it. */
    List<Name> path(String placeholders, Location near) {
        return Stream.of(placeholders.split("\\.", -1))
                .map(part -> name(part, near))
                .toList();
    }

    /** Proves that no part of the query went into a corner of JSqlParser's tree where nobody looked. */
    void requireAllRead() {
        if (!unread.isEmpty()) {
            throw syntaxError(pieces.get(unread.nextSetBit(0)).location());
        }
    }

    static LockstepException syntaxError(Location location) {
        return location.error(ErrorCode.SQL_SYNTAX, "syntax error");
    }
}
