package dev.lockstep.sql.internal.parser;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Term;
import dev.lockstep.sql.internal.syntax.Term.Test;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Shapes a flat chain of operands and operators as PostgreSQL's grammar does. */
final class Precedence {
    private static final int MAX_DEPTH = 200;

    /** From the loosest to the tightest. */
    private enum Level {
        OR,
        AND,
        NOT,
        IS,
        COMPARISON,
        PATTERN,
        OTHER,
        SUM,
        PRODUCT,
        POWER,
        SIGN,
        CAST;

        Level tighter() {
            List<Level> all = List.of(values());
            return all.get(all.indexOf(this) + 1);
        }

        /** Whether {@code a < b < c} and its like mean anything. */
        boolean associates() {
            return this != IS && this != COMPARISON && this != PATTERN;
        }
    }

    private final Deque<Piece> chain;
    private final Location end;
    private int depth;

    private Precedence(Deque<Piece> chain) {
        this.chain = chain;
        this.end = chain.getLast().location();
    }

    static Term shape(Deque<Piece> chain) {
        Term term = new Precedence(chain).term(Level.OR);
        if (!chain.isEmpty()) {
            throw Outline.syntaxError(chain.getFirst().location());
        }
        return term;
    }

    /** The longest term whose operators are at least this tight. */
    private Term term(Level loosest) {
        end.checkLimit("levels of nested operators", ++depth, MAX_DEPTH);
        Term term = operand();
        for (Level level = nextLevel(); level != null && level.compareTo(loosest) >= 0; level = nextLevel()) {
            term = extend(term, chain.removeFirst(), level);
        }
        depth--;
        return term;
    }

    private Term operand() {
        Piece piece = chain.pollFirst();
        if (piece instanceof Piece.Operand operand) {
            return operand.term();
        } else if (piece instanceof Piece.Words words && words.test() == Test.NOT) {
            return condition(words, List.of(term(Level.NOT)));
        } else if (piece instanceof Piece.Symbol symbol && levelOf(symbol) == Level.SUM) {
            return signed(symbol, term(Level.SIGN));
        } else if (piece instanceof Piece.Symbol symbol && levelOf(symbol) == Level.OTHER) {
            return new Term.Operation(symbol.text(), List.of(term(Level.SUM)), symbol.location());
        }
        throw Outline.syntaxError(piece == null ? end : piece.location());
    }

    /** A minus sign becomes part of a number, which is why -2147483648 is an integer. */
    private static Term signed(Piece.Symbol sign, Term operand) {
        if (sign.text().equals("-") && operand instanceof Term.Numeral number) {
            String text = number.text();
            return new Term.Numeral(text.startsWith("-") ? text.substring(1) : "-" + text, sign.location());
        }
        return new Term.Operation(sign.text(), List.of(operand), sign.location());
    }

    private Term extend(Term left, Piece operator, Level level) {
        if (operator instanceof Piece.CastTo cast) {
            return new Term.Cast(left, cast.type(), cast.location());
        } else if (operator instanceof Piece.Symbol symbol) {
            return new Term.Operation(symbol.text(), List.of(left, lastOperand(level)), symbol.location());
        }
        List<Term> operands = new ArrayList<>(List.of(left));
        if (operator instanceof Piece.InList in) {
            operands.addAll(in.items());
            return condition(in.words(), operands);
        }
        Piece.Words words = (Piece.Words) operator;
        switch (words.test()) {
            case AND, OR -> {
                do {
                    operands.add(term(level.tighter()));
                } while (take(words.test()));
            }
            case BETWEEN, BETWEEN_SYMMETRIC -> {
                operands.add(term(Level.IS));
                if (!take(Test.AND)) {
                    throw words.location().error(ErrorCode.SQL_SYNTAX, "BETWEEN lacks its AND");
                }
                operands.add(lastOperand(level));
            }
            case LIKE -> {
                operands.add(lastOperand(level));
                if (chain.peekFirst() instanceof Piece.Escape) {
                    chain.removeFirst();
                    operands.add(lastOperand(level));
                }
            }
            case IS_DISTINCT_FROM -> operands.add(lastOperand(level));
            case IS_NULL, IS_TRUE, IS_FALSE, IS_UNKNOWN -> {}
            case NOT, IN -> throw Outline.syntaxError(words.location());
        }
        return condition(words, operands);
    }

    private Term lastOperand(Level level) {
        Term operand = term(level.tighter());
        if (!level.associates() && nextLevel() == level) {
            throw chain.getFirst().location().error(ErrorCode.SQL_SYNTAX, "these operators need parentheses");
        }
        return operand;
    }

    private static Term condition(Piece.Words words, List<Term> operands) {
        Term plain = new Term.Condition(words.test(), List.copyOf(operands), words.location());
        return words.negated() ? new Term.Condition(Test.NOT, List.of(plain), words.location()) : plain;
    }

    private boolean take(Test test) {
        boolean present = chain.peekFirst() instanceof Piece.Words words && words.test() == test;
        if (present) {
            chain.removeFirst();
        }
        return present;
    }

    private @Nullable Level nextLevel() {
        Piece next = chain.peekFirst();
        if (next instanceof Piece.Symbol symbol) {
            return levelOf(symbol);
        } else if (next instanceof Piece.Words words) {
            return levelOf(words.test());
        } else if (next instanceof Piece.InList) {
            return Level.PATTERN;
        }
        return next instanceof Piece.CastTo ? Level.CAST : null;
    }

    private static Level levelOf(Piece.Symbol symbol) {
        return switch (symbol.text()) {
            case "=", "<>", "<", "<=", ">", ">=" -> Level.COMPARISON;
            case "+", "-" -> Level.SUM;
            case "*", "/", "%" -> Level.PRODUCT;
            case "^" -> Level.POWER;
            default -> Level.OTHER;
        };
    }

    private static Level levelOf(Test test) {
        return switch (test) {
            case OR -> Level.OR;
            case AND -> Level.AND;
            case NOT -> Level.NOT;
            case IS_NULL, IS_TRUE, IS_FALSE, IS_UNKNOWN, IS_DISTINCT_FROM -> Level.IS;
            case BETWEEN, BETWEEN_SYMMETRIC, IN, LIKE -> Level.PATTERN;
        };
    }
}
