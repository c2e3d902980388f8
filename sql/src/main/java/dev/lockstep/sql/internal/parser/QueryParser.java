package dev.lockstep.sql.internal.parser;

import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.QuerySyntax;
import dev.lockstep.sql.internal.syntax.Token;
import dev.lockstep.sql.internal.syntax.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Reads whole queries: WITH, set operations, VALUES, and the ORDER BY and LIMIT that end them. */
public final class QueryParser {
    private static final int MAX_TOKENS = 100_000;
    private static final int MAX_BRANCHES = 1000;

    private QueryParser() {}

    /** Reads a query that runs to the end of its statement. */
    public static QuerySyntax parse(Tokens tokens) {
        List<Token> all = tokens.remaining();
        tokens.location().checkLimit("tokens", all.size(), MAX_TOKENS);
        ParenthesisLookahead.checkNesting(all);
        QuerySyntax query = query(tokens);
        tokens.refuse("with no data");
        tokens.expectEnd();
        return query;
    }

    static QuerySyntax parenthesized(Tokens tokens) {
        tokens.expect("(");
        QuerySyntax query = query(tokens);
        tokens.expect(")");
        return query;
    }

    private static QuerySyntax query(Tokens tokens) {
        Location location = tokens.location();
        if (!tokens.take("with")) {
            return body(tokens);
        }
        boolean recursive = tokens.take("recursive");
        List<QuerySyntax.Definition> definitions = tokens.list(QueryParser::definition);
        return new QuerySyntax.With(recursive, definitions, body(tokens), location);
    }

    private static QuerySyntax.Definition definition(Tokens tokens) {
        Name name = tokens.name();
        List<Name> columns = tokens.at("(") ? tokens.names() : List.of();
        tokens.expect("as");
        // Whether PostgreSQL would compute the query once makes no difference to its rows.
        if (!tokens.take("materialized")) {
            tokens.take("not materialized");
        }
        QuerySyntax query = parenthesized(tokens);
        tokens.refuse("search", "cycle");
        return new QuerySyntax.Definition(name, columns, query);
    }

    private static QuerySyntax body(Tokens tokens) {
        QuerySyntax body = chain(
                tokens,
                List.of(QuerySyntax.SetOperator.UNION, QuerySyntax.SetOperator.EXCEPT),
                rest -> chain(rest, List.of(QuerySyntax.SetOperator.INTERSECT), QueryParser::operand));
        Location location = tokens.location();
        QuerySyntax.Tail tail = TailParser.tail(tokens);
        return tail.equals(QuerySyntax.Tail.NONE) ? body : withTail(body, tail, location);
    }

    private static QuerySyntax chain(
            Tokens tokens, List<QuerySyntax.SetOperator> operators, Function<Tokens, QuerySyntax> operand) {
        QuerySyntax first = operand.apply(tokens);
        List<QuerySyntax.Branch> branches = new ArrayList<>();
        for (Optional<QuerySyntax.SetOperator> next = tokens.takeOneOf(operators);
                next.isPresent();
                next = tokens.takeOneOf(operators)) {
            tokens.location().checkLimit("branches in one set operation", branches.size() + 2, MAX_BRANCHES);
            boolean all = !tokens.take("distinct") && tokens.take("all");
            branches.add(new QuerySyntax.Branch(next.get(), all, operand.apply(tokens)));
        }
        return branches.isEmpty() ? first : new QuerySyntax.Combined(first, branches, first.location());
    }

    private static QuerySyntax operand(Tokens tokens) {
        Location location = tokens.location();
        if (tokens.at("(")) {
            return parenthesized(tokens);
        } else if (tokens.take("values")) {
            return new QuerySyntax.Values(tokens.list(TermParser::parenthesizedList), location);
        }
        return SelectParser.select(tokens);
    }

    /** As in PostgreSQL, a tail after parentheses joins the one inside them. */
    private static QuerySyntax withTail(QuerySyntax query, QuerySyntax.Tail tail, Location location) {
        if (query instanceof QuerySyntax.With with) {
            return new QuerySyntax.With(
                    with.recursive(), with.definitions(), withTail(with.body(), tail, location), with.location());
        } else if (query instanceof QuerySyntax.Ordered inner) {
            return withTail(inner.body(), TailParser.merge(inner.tail(), tail, location), location);
        } else if (tail.withTies() && tail.orderBy().isEmpty()) {
            throw location.invalid("WITH TIES needs an ORDER BY");
        }
        return new QuerySyntax.Ordered(query, tail, query.location());
    }
}
