package dev.lockstep.sql.internal.parser;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Term;
import dev.lockstep.sql.internal.syntax.Token;
import dev.lockstep.sql.internal.syntax.Tokens;
import dev.lockstep.sql.internal.syntax.TypeName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads expressions, and shapes their operators as PostgreSQL's grammar does. */
final class TermParser {

    private final Tokens tokens;

    private TermParser(Tokens tokens) {
        this.tokens = tokens;
    }

    static Term term(Tokens tokens) {
        return new TermParser(tokens).upTo(Precedence.OR);
    }

    /** A term that ends before any comparison or operator in words. */
    static Term arithmetic(Tokens tokens) {
        return new TermParser(tokens).upTo(Precedence.OTHER);
    }

    static Optional<Term> after(String keyword, Tokens tokens) {
        return tokens.take(keyword) ? Optional.of(term(tokens)) : Optional.empty();
    }

    static List<Term> parenthesizedList(Tokens tokens) {
        tokens.expect("(");
        List<Term> terms = tokens.list(TermParser::term);
        tokens.expect(")");
        return terms;
    }

    /** The longest term whose operators are at least this tight. */
    private Term upTo(Precedence loosest) {
        Term term = prefixed();
        for (Precedence level = Precedence.ofNext(tokens);
                level != null && level.compareTo(loosest) >= 0;
                level = Precedence.ofNext(tokens)) {
            term = extend(term, level);
        }
        return term;
    }

    private Term operand(Precedence loosest) {
        return tokens.nested(() -> upTo(loosest));
    }

    private Term lastOperand(Precedence level) {
        Term operand = operand(level.tighter());
        if (!level.associates() && Precedence.ofNext(tokens) == level) {
            throw tokens.location().error(ErrorCode.SQL_SYNTAX, "these operators need parentheses");
        }
        return operand;
    }

    private Term prefixed() {
        Token first = tokens.peek();
        Optional<Term> parameter = tokens.takeParameter();
        if (parameter.isPresent()) {
            return parameter.get();
        } else if (tokens.take("not")) {
            return negated(true, operand(Precedence.NOT), first.location());
        } else if (tokens.take("-") || tokens.take("+")) {
            return signed(first, operand(Precedence.SIGN));
        } else if (Precedence.ofNext(tokens) == Precedence.OTHER) {
            return new Term.Operation(tokens.next().value(), List.of(operand(Precedence.SUM)), first.location());
        }
        return OperandParser.operand(tokens);
    }

    /** A minus sign becomes part of a number, which is why -2147483648 is an integer. */
    private static Term signed(Token sign, Term operand) {
        if (sign.is("-") && operand instanceof Term.Numeral number) {
            String text = number.text();
            return new Term.Numeral(text.startsWith("-") ? text.substring(1) : "-" + text, sign.location());
        }
        return new Term.Operation(sign.value(), List.of(operand), sign.location());
    }

    private Term extend(Term left, Precedence level) {
        Location location = tokens.location();
        return switch (level) {
            case OR -> connected(left, "or", Term.Test.OR, level);
            case AND -> connected(left, "and", Term.Test.AND, level);
            case IS -> test(left, location);
            case PATTERN -> {
                // In NOT LIKE ANY, the NOT belongs to each comparison.
                boolean isQuantified = Stream.of("any", "some", "all").anyMatch(tokens.peek(2)::is);
                yield negated(!isQuantified && tokens.take("not"), pattern(left, location), location);
            }
            case ZONE -> {
                tokens.expect("at time zone");
                yield Term.Call.of("timezone", List.of(lastOperand(level), left), location);
            }
            case COLLATE -> collated(left, location);
            case CAST -> {
                tokens.next();
                yield new Term.Cast(left, TypeName.read(tokens), location);
            }
            case NOT, SIGN, COMPARISON, OTHER, SUM, PRODUCT, POWER -> {
                String symbol = tokens.next().value();
                yield quantified(symbol, left, location)
                        .orElseGet(() -> new Term.Operation(symbol, List.of(left, lastOperand(level)), location));
            }
        };
    }

    private Term connected(Term first, String word, Term.Test test, Precedence level) {
        Location location = tokens.location();
        List<Term> operands = new ArrayList<>(List.of(first));
        while (tokens.take(word)) {
            operands.add(operand(level.tighter()));
        }
        return new Term.Condition(test, operands, location);
    }

    private Term test(Term left, Location location) {
        Token word = tokens.next();
        boolean negated = word.is("notnull") || (word.is("is") && tokens.take("not"));
        Term.Test test;
        if (!word.is("is") || tokens.take("null")) {
            test = Term.Test.IS_NULL;
        } else if (tokens.take("true")) {
            test = Term.Test.IS_TRUE;
        } else if (tokens.take("false")) {
            test = Term.Test.IS_FALSE;
        } else if (tokens.take("unknown")) {
            test = Term.Test.IS_UNKNOWN;
        } else {
            tokens.expect("distinct from");
            List<Term> both = List.of(left, lastOperand(Precedence.IS));
            return negated(negated, new Term.Condition(Term.Test.IS_DISTINCT_FROM, both, location), location);
        }
        if (left instanceof Term.Row row && test == Term.Test.IS_NULL) {
            // A row is null if all its fields are, and not null if none is.
            List<Term> fields = row.fields().stream()
                    .map(field -> negated(negated, new Term.Condition(test, List.of(field), location), location))
                    .toList();
            return new Term.Condition(Term.Test.AND, fields, location);
        }
        return negated(negated, new Term.Condition(test, List.of(left), location), location);
    }

    private Term pattern(Term left, Location location) {
        if (tokens.take("in")) {
            return in(left, location);
        } else if (tokens.take("between")) {
            return between(left, location);
        } else if (tokens.take("similar to")) {
            Term pattern = Term.Call.of("similar_to_escape", patternAndEscape(), location);
            return new Term.Operation("~", List.of(left, pattern), location);
        }
        String not = tokens.take("not") ? "!" : "";
        boolean ignoresCase = tokens.take("ilike");
        if (!ignoresCase) {
            tokens.expect("like");
        }
        String symbol = not + (ignoresCase ? "~~*" : "~~");
        return quantified(symbol, left, location).orElseGet(() -> {
            List<Term> pattern = patternAndEscape();
            Term escaped = pattern.size() == 1 ? pattern.get(0) : Term.Call.of("like_escape", pattern, location);
            return ignoresCase
                    ? new Term.Operation(symbol, List.of(left, escaped), location)
                    : new Term.Condition(
                            Term.Test.LIKE,
                            Stream.concat(Stream.of(left), pattern.stream()).toList(),
                            location);
        });
    }

    private List<Term> patternAndEscape() {
        Term pattern = lastOperand(Precedence.PATTERN);
        return tokens.take("escape") ? List.of(pattern, lastOperand(Precedence.PATTERN)) : List.of(pattern);
    }

    private Term in(Term left, Location location) {
        if (ParenthesisLookahead.atQuery(tokens)) {
            return new Term.QuantifiedQuery("=", false, left, QueryParser.parenthesized(tokens), location);
        }
        List<Term> operands = Stream.concat(Stream.of(left), parenthesizedList(tokens).stream())
                .toList();
        return new Term.Condition(Term.Test.IN, operands, location);
    }

    private Term between(Term left, Location location) {
        boolean symmetric = !tokens.take("asymmetric") && tokens.take("symmetric");
        Term low = operand(Precedence.IS);
        if (!tokens.take("and")) {
            throw location.error(ErrorCode.SQL_SYNTAX, "BETWEEN lacks its AND");
        }
        Term.Test test = symmetric ? Term.Test.BETWEEN_SYMMETRIC : Term.Test.BETWEEN;
        return new Term.Condition(test, List.of(left, low, lastOperand(Precedence.PATTERN)), location);
    }

    private Optional<Term> quantified(String symbol, Term left, Location location) {
        boolean all = tokens.take("all");
        if (!all && !tokens.take("any") && !tokens.take("some")) {
            return Optional.empty();
        } else if (ParenthesisLookahead.atQuery(tokens)) {
            return Optional.of(
                    new Term.QuantifiedQuery(symbol, all, left, QueryParser.parenthesized(tokens), location));
        }
        tokens.expect("(");
        Term array = term(tokens);
        tokens.expect(")");
        return Optional.of(new Term.QuantifiedArray(symbol, all, left, array, location));
    }

    private Term collated(Term text, Location location) {
        tokens.next();
        return new Term.Collated(text, tokens.relationName(), location);
    }

    private static Term negated(boolean negated, Term plain, Location location) {
        return negated ? new Term.Condition(Term.Test.NOT, List.of(plain), location) : plain;
    }
}
