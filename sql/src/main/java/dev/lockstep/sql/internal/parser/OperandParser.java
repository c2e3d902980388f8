package dev.lockstep.sql.internal.parser;

import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Term;
import dev.lockstep.sql.internal.syntax.Token;
import dev.lockstep.sql.internal.syntax.Tokens;
import dev.lockstep.sql.internal.syntax.TypeName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads what operators combine: names, constants, calls, subqueries, and all that brackets enclose. */
final class OperandParser {
    private static final List<String> CALLS_WITHOUT_PARENTHESES = List.of(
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

    private OperandParser() {}

    static Term operand(Tokens tokens) {
        Token first = tokens.peek();
        Location location = first.location();
        if (first.form() == Token.Form.PREFIXED) {
            throw location.unsupported("a string or name with the prefix B, X, N or U&");
        } else if (ParenthesisLookahead.atQuery(tokens)) {
            return subscripted(new Term.Subquery(QueryParser.parenthesized(tokens), location), tokens);
        } else if (tokens.at("(") || tokens.at("row (")) {
            return parenthesized(tokens);
        } else if (tokens.at("exists (")) {
            tokens.next();
            return new Term.Exists(QueryParser.parenthesized(tokens), location);
        } else if (tokens.take("array")) {
            return tokens.at("(")
                    ? new Term.ArrayQuery(QueryParser.parenthesized(tokens), location)
                    : array(tokens, location);
        } else if (tokens.take("case")) {
            return choice(tokens, location);
        } else if (tokens.take("cast (")) {
            Term operand = TermParser.term(tokens);
            tokens.expect("as");
            Term cast = new Term.Cast(operand, TypeName.read(tokens), location);
            tokens.expect(")");
            return cast;
        } else if (CALLS_WITHOUT_PARENTHESES.stream().anyMatch(tokens::at)) {
            tokens.next();
            boolean hasArguments = !tokens.take("( )") && tokens.at("(");
            return Term.Call.of(
                    first.value(), hasArguments ? TermParser.parenthesizedList(tokens) : List.of(), location);
        }
        return Literals.read(tokens)
                .orElseGet(() -> CallParser.isNext(tokens) ? CallParser.call(tokens) : reference(tokens));
    }

    private static Term parenthesized(Tokens tokens) {
        Location location = tokens.location();
        boolean isRow = tokens.take("row");
        List<Term> fields = TermParser.parenthesizedList(tokens);
        if (!isRow && fields.size() == 1 && !(fields.get(0) instanceof Term.Star)) {
            return subscripted(fields.get(0), tokens);
        } else if (tokens.take("overlaps")) {
            tokens.take("row");
            List<Term> others = TermParser.parenthesizedList(tokens);
            if (fields.size() != 2 || others.size() != 2) {
                throw location.invalid("each side of OVERLAPS needs two values");
            }
            return Term.Call.of(
                    "overlaps", Stream.concat(fields.stream(), others.stream()).toList(), location);
        }
        return new Term.Row(fields, location);
    }

    private static Term reference(Tokens tokens) {
        Location location = tokens.location();
        List<String> qualifier = new ArrayList<>();
        String name = tokens.name().text();
        while (tokens.take(".")) {
            qualifier.add(name);
            if (tokens.take("*")) {
                return new Term.Star(qualifier, location);
            }
            name = tokens.label().text();
        }
        return subscripted(new Term.Reference(qualifier, name, location), tokens);
    }

    private static Term subscripted(Term container, Tokens tokens) {
        Term term = container;
        for (Location location = tokens.location(); tokens.take("["); location = tokens.location()) {
            Optional<Term> lower = tokens.at(":") ? Optional.empty() : Optional.of(TermParser.term(tokens));
            if (tokens.take(":")) {
                Optional<Term> upper = tokens.at("]") ? Optional.empty() : Optional.of(TermParser.term(tokens));
                term = new Term.Slice(term, lower, upper, location);
            } else {
                term = new Term.Subscript(term, lower.orElseThrow(), location);
            }
            tokens.expect("]");
            if (tokens.at("[") && term instanceof Term.Slice) {
                throw tokens.location().unsupported("an array of several dimensions");
            }
        }
        if (tokens.at(".")) {
            throw tokens.location().unsupported("a field of a composite value");
        }
        return term;
    }

    private static Term array(Tokens tokens, Location location) {
        tokens.expect("[");
        if (tokens.at("[")) {
            throw tokens.location().unsupported("an array of several dimensions");
        }
        List<Term> elements = tokens.at("]") ? List.of() : tokens.list(TermParser::term);
        tokens.expect("]");
        return new Term.ArrayOf(elements, location);
    }

    private static Term choice(Tokens tokens, Location location) {
        Optional<Term> subject = tokens.at("when") ? Optional.empty() : Optional.of(TermParser.term(tokens));
        List<Term.When> branches = new ArrayList<>();
        do {
            tokens.expect("when");
            Term condition = TermParser.term(tokens);
            tokens.expect("then");
            branches.add(new Term.When(condition, TermParser.term(tokens)));
        } while (tokens.at("when"));
        Optional<Term> otherwise = TermParser.after("else", tokens);
        tokens.expect("end");
        return new Term.Case(subject, branches, otherwise, location);
    }
}
