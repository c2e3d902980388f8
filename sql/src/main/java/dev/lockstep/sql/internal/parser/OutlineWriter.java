package dev.lockstep.sql.internal.parser;

import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Term;
import dev.lockstep.sql.internal.syntax.Term.Test;
import dev.lockstep.sql.internal.syntax.Token;
import dev.lockstep.sql.internal.syntax.Tokens;
import dev.lockstep.sql.internal.syntax.TypeName;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes the {@link Outline} of a query, and refuses by name the PostgreSQL syntax that has no place in it. */
final class OutlineWriter {
    private static final int MAX_NESTING = 100;
    private static final int MAX_TOKENS = 100_000;
    private static final Set<String> STRUCTURE = Set.of(
            "select", "from", "where", "having", "join", "inner", "left", "right", "full", "outer", "cross", "on",
            "when", "then", "else", ",");
    private static final List<String> UNSUPPORTED = List.of(
            "order by",
            "limit",
            "offset",
            "fetch",
            "for",
            "into",
            "window",
            "distinct on",
            "intersect",
            "except",
            "with recursive",
            "with no data",
            "with ordinality",
            "natural",
            "lateral",
            "only",
            "tablesample",
            "table",
            "values (",
            "grouping sets",
            "group by distinct",
            "group by all",
            "collate",
            "ilike",
            "not ilike",
            "similar to",
            "not similar to",
            "overlaps",
            "any",
            "some",
            "array",
            "variadic",
            "exists (",
            "row (",
            "extract (",
            "substring (",
            "position (",
            "overlay (",
            "trim (",
            "operator (",
            "current_date",
            "current_time",
            "current_timestamp",
            "localtime",
            "localtimestamp",
            "current_user",
            "current_role",
            "current_catalog",
            "current_schema",
            "session_user",
            "user");
    private static final List<String> UNSUPPORTED_AFTER_CALL = List.of("over", "within group");
    private static final List<WordOperator> WORD_OPERATORS = List.of(
            new WordOperator("and", null, Test.AND),
            new WordOperator("or", null, Test.OR),
            new WordOperator("is null", "is not null", Test.IS_NULL),
            new WordOperator("isnull", "notnull", Test.IS_NULL),
            new WordOperator("is true", "is not true", Test.IS_TRUE),
            new WordOperator("is false", "is not false", Test.IS_FALSE),
            new WordOperator("is unknown", "is not unknown", Test.IS_UNKNOWN),
            new WordOperator("is distinct from", "is not distinct from", Test.IS_DISTINCT_FROM),
            new WordOperator("between symmetric", "not between symmetric", Test.BETWEEN_SYMMETRIC),
            new WordOperator("between asymmetric", "not between asymmetric", Test.BETWEEN),
            new WordOperator("between", "not between", Test.BETWEEN),
            new WordOperator("in", "not in", Test.IN),
            new WordOperator("like", "not like", Test.LIKE));

    private record WordOperator(String phrase, @Nullable String negatedPhrase, Test test) {}

    private final Tokens tokens;
    private final Outline outline = new Outline();
    /** The tokens that opened the parentheses, CASEs and CASTs around this place, innermost first. */
    private final Deque<Token> open = new ArrayDeque<>();

    private Token current;
    private boolean afterOperand;

    private OutlineWriter(Tokens tokens) {
        this.tokens = tokens;
        this.current = tokens.peek();
    }

    static Outline write(Tokens tokens) {
        tokens.location().checkLimit("tokens", tokens.remaining().size(), MAX_TOKENS);
        OutlineWriter writer = new OutlineWriter(tokens);
        while (!tokens.atEnd()) {
            writer.step();
        }
        if (!writer.afterOperand || !writer.open.isEmpty()) {
            throw tokens.peek().unexpected();
        }
        writer.outline.write("", tokens.peek());
        return writer.outline;
    }

    private void step() {
        current = tokens.peek();
        refuse(UNSUPPORTED);
        if (current.form() == Token.Form.PREFIXED) {
            throw current.location().unsupported("a string or name with the prefix B, X, N or U&");
        }
        if (!(afterOperand ? continuation() : operand()) && !bracket() && !keyword()) {
            write(outline.placeholder(new Piece.Identifier(tokens.name())), true);
        }
    }

    private void refuse(List<String> phrases) {
        for (String phrase : phrases) {
            if (current.form() == Token.Form.WORD && phrase.startsWith(current.value()) && tokens.at(phrase)) {
                throw current.location().unsupported(phrase.replace(" (", "").toUpperCase(Locale.ROOT));
            }
        }
    }

    /** What can start an operand, other than a name or a bracket. */
    private boolean operand() {
        Location location = current.location();
        Optional<Term> literal = Literals.read(tokens);
        if (literal.isPresent()) {
            return write(outline.placeholder(new Piece.Operand(literal.get())), true);
        } else if (tokens.take("*")) {
            return write(outline.placeholder(new Piece.Operand(new Term.Star(List.of(), location))), true);
        } else if (tokens.take("not")) {
            return write(outline.placeholder(new Piece.Words(Test.NOT, false, location)) + " +", false);
        } else if (current.form() == Token.Form.OPERATOR) {
            return write(outline.placeholder(new Piece.Symbol(tokens.next().value(), location)) + " +", false);
        } else if (tokens.at("left (") || tokens.at("right (")) {
            return write(outline.placeholder(new Piece.Identifier(tokens.label())), true);
        } else if (tokens.at("all (") && tokens.peek(-1).form() == Token.Form.OPERATOR) {
            throw location.unsupported("ALL");
        } else if (tokens.peek(-1).is("select") && (tokens.at("from") || tokens.at("where") || tokens.at(")"))) {
            throw location.unsupported("a SELECT without columns");
        }
        return false;
    }

    /** What can follow an operand and extend it. */
    private boolean continuation() {
        Location location = current.location();
        if (tokens.peek(-1).is(")")) {
            refuse(UNSUPPORTED_AFTER_CALL);
        }
        if (tokens.at("at time zone")) {
            throw location.unsupported("AT TIME ZONE");
        } else if (tokens.at("[")) {
            throw location.unsupported("a subscript");
        } else if (tokens.take(". *")) {
            return write(". " + outline.placeholder(new Piece.Operand(new Term.Star(List.of(), location))), true);
        } else if (tokens.take(".")) {
            return write(". " + outline.placeholder(new Piece.Identifier(tokens.label())), true);
        } else if (tokens.take("::")) {
            return postfix(new Piece.CastTo(TypeName.read(tokens), location));
        } else if (tokens.take("escape")) {
            return infix(new Piece.Escape(location));
        } else if (tokens.take("using")) {
            return write("on " + outline.placeholder(new Piece.Using(tokens.names(), location)), true);
        } else if (tokens.take("as")) {
            return afterAs();
        } else if (tokens.at("filter ( where")) {
            return write(tokens.next().value(), false);
        } else if (current.form() == Token.Form.OPERATOR) {
            return infix(new Piece.Symbol(tokens.next().value(), location));
        }
        return wordOperator();
    }

    private boolean wordOperator() {
        for (WordOperator operator : WORD_OPERATORS) {
            boolean negated = operator.negatedPhrase() != null && tokens.take(operator.negatedPhrase());
            if (negated || tokens.take(operator.phrase())) {
                Piece words = new Piece.Words(operator.test(), negated, current.location());
                return switch (operator.test()) {
                    // IN reads as a call, with its list for arguments.
                    case IS_NULL, IS_TRUE, IS_FALSE, IS_UNKNOWN, IN -> postfix(words);
                    default -> infix(words);
                };
            }
        }
        return false;
    }

    private boolean afterAs() {
        if (!open.isEmpty() && open.peek().is("cast")) {
            // CAST (x AS t) is written as ((x)::t).
            Piece cast = new Piece.CastTo(TypeName.read(tokens), open.pop().location());
            tokens.expect(")");
            return write(") + " + outline.placeholder(cast) + " )", true);
        }
        // Whether PostgreSQL would compute a WITH query once makes no difference to its rows.
        if (tokens.at("materialized (") || tokens.at("not materialized (")) {
            tokens.take("not");
            tokens.next();
        }
        return tokens.at("(")
                ? write("as", false)
                : write("as " + outline.placeholder(new Piece.Identifier(tokens.label())), true);
    }

    private boolean bracket() {
        if (tokens.take("cast (")) {
            return open("( (");
        } else if (tokens.take("(") || tokens.take("case")) {
            return open(current.value());
        } else if (tokens.take(")") || tokens.take("end")) {
            boolean matches = !open.isEmpty() && open.pop().is(current.is(")") ? "(" : "case");
            if (!matches || !(afterOperand || tokens.peek(-2).is("("))) {
                throw current.unexpected();
            }
            return write(current.value(), true);
        }
        return false;
    }

    private boolean open(String words) {
        open.push(current);
        current.location().checkLimit("levels of nesting", open.size(), MAX_NESTING);
        return write(words, false);
    }

    private boolean keyword() {
        Token previous = tokens.peek(-1);
        boolean startsList = previous.is("select")
                || (previous.is("(")
                        && tokens.peek(-2).isName()
                        && !tokens.peek(1).is("*"));
        if (startsList && tokens.take("all")) {
            return true;
        } else if (startsList && tokens.take("distinct")) {
            return write("distinct", false);
        } else if (tokens.take("union all")) {
            return write("union all", false);
        } else if (tokens.at("union")) {
            throw current.location().unsupported("UNION without ALL");
        } else if (tokens.take("group by")) {
            return write("group by", false);
        } else if (!afterOperand && tokens.take("with")) {
            return write("with", false);
        } else if (STRUCTURE.contains(current.value()) && tokens.take(current.value())) {
            if (!afterOperand && (previous.form() == Token.Form.OPERATOR || previous.is(","))) {
                throw current.unexpected();
            }
            return write(current.value(), false);
        }
        return false;
    }

    private boolean infix(Piece operator) {
        return write("+ " + outline.placeholder(operator) + " +", false);
    }

    private boolean postfix(Piece operator) {
        return write("+ " + outline.placeholder(operator), true);
    }

    /** Always true, so that a step can write and report its success at once. */
    private boolean write(String words, boolean endsOperand) {
        outline.write(words, current);
        afterOperand = endsOperand;
        return true;
    }
}
