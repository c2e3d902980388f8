package dev.lockstep.sql.internal.parser;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Ordering;
import dev.lockstep.sql.internal.syntax.QuerySyntax;
import dev.lockstep.sql.internal.syntax.Term;
import dev.lockstep.sql.internal.syntax.Tokens;
import java.util.List;
import java.util.Optional;

/** Reads ORDER BY, LIMIT, OFFSET and FETCH. */
final class TailParser {
    private TailParser() {}

    static QuerySyntax.Tail tail(Tokens tokens) {
        List<Ordering> orderBy = orderBy(tokens);
        Optional<Term> offset = offset(tokens);
        Optional<Term> limit = Optional.empty();
        boolean withTies = false;
        Location location = tokens.location();
        if (tokens.take("limit")) {
            limit = Optional.of(tokens.take("all") ? new Term.Untyped(null, location) : TermParser.term(tokens));
        } else if (tokens.take("fetch first") || tokens.take("fetch next")) {
            boolean isOne = tokens.at("row") || tokens.at("rows");
            limit = Optional.of(isOne ? new Term.Numeral("1", location) : TermParser.arithmetic(tokens));
            tokens.expect(tokens.at("row") ? "row" : "rows");
            withTies = tokens.take("with ties");
            if (!withTies) {
                tokens.expect("only");
            }
        }
        offset = offset.or(() -> offset(tokens));
        tokens.refuse("for");
        return new QuerySyntax.Tail(orderBy, limit, offset, withTies);
    }

    private static Optional<Term> offset(Tokens tokens) {
        Optional<Term> offset = TermParser.after("offset", tokens);
        if (offset.isPresent() && !tokens.take("rows")) {
            tokens.take("row");
        }
        return offset;
    }

    static List<Ordering> orderBy(Tokens tokens) {
        return tokens.take("order by") ? tokens.list(TailParser::ordering) : List.of();
    }

    private static Ordering ordering(Tokens tokens) {
        Term term = TermParser.term(tokens);
        boolean descending = tokens.take("desc") || tokens.take("using >");
        if (!descending && !tokens.take("asc") && !tokens.take("using <")) {
            tokens.refuse("using");
        }
        boolean nullsFirst = tokens.take("nulls first") || (!tokens.take("nulls last") && descending);
        return new Ordering(term, descending, nullsFirst);
    }

    static QuerySyntax.Tail merge(QuerySyntax.Tail inner, QuerySyntax.Tail outer, Location location) {
        if ((!inner.orderBy().isEmpty() && !outer.orderBy().isEmpty())
                || (inner.limit().isPresent() && outer.limit().isPresent())
                || (inner.offset().isPresent() && outer.offset().isPresent())) {
            throw location.error(ErrorCode.SQL_SYNTAX, "the query in parentheses already has this clause");
        }
        return new QuerySyntax.Tail(
                inner.orderBy().isEmpty() ? outer.orderBy() : inner.orderBy(),
                inner.limit().or(outer::limit),
                inner.offset().or(outer::offset),
                inner.withTies() || outer.withTies());
    }
}
