package dev.lockstep.sql.internal.parser;

import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.QuerySyntax;
import dev.lockstep.sql.internal.syntax.Term;
import dev.lockstep.sql.internal.syntax.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads a GROUP BY, and spells out its grouping sets. */
final class GroupByParser {
    private static final int MAX_SETS = 256;

    private GroupByParser() {}

    static Optional<QuerySyntax.GroupBy> groupBy(Tokens tokens) {
        Location location = tokens.location();
        if (!tokens.take("group by")) {
            return Optional.empty();
        }
        boolean distinct = !tokens.take("all") && tokens.take("distinct");
        return Optional.of(new QuerySyntax.GroupBy(product(tokens.list(GroupByParser::sets), location), distinct));
    }

    private static List<List<Term>> sets(Tokens tokens) {
        Location location = tokens.location();
        List<List<Term>> sets = new ArrayList<>();
        if (tokens.take("grouping sets (")) {
            tokens.list(GroupByParser::sets).forEach(sets::addAll);
        } else if (tokens.take("rollup (")) {
            List<Term> parts = tokens.list(TermParser::term);
            location.checkLimit("grouping sets", parts.size(), MAX_SETS);
            for (int count = parts.size(); count >= 0; count--) {
                sets.add(flattened(parts.subList(0, count)));
            }
        } else if (tokens.take("cube (")) {
            sets.addAll(product(tokens.list(part -> List.of(set(part), List.of())), location));
        } else {
            return List.of(tokens.take("( )") ? List.of() : set(tokens));
        }
        tokens.expect(")");
        location.checkLimit("grouping sets", sets.size(), MAX_SETS);
        return sets;
    }

    private static List<Term> set(Tokens tokens) {
        return flattened(List.of(TermParser.term(tokens)));
    }

    private static List<Term> flattened(List<Term> terms) {
        return terms.stream()
                .flatMap(term -> term instanceof Term.Row row ? flattened(row.fields()).stream() : Stream.of(term))
                .toList();
    }

    /** Each way to take one set from every factor, and unite them. */
    private static List<List<Term>> product(List<List<List<Term>>> factors, Location location) {
        List<List<Term>> sets = List.of(List.of());
        for (List<List<Term>> factor : factors) {
            location.checkLimit("grouping sets", sets.size() * factor.size(), MAX_SETS);
            sets = sets.stream()
                    .flatMap(set -> factor.stream()
                            .map(more ->
                                    Stream.concat(set.stream(), more.stream()).toList()))
                    .toList();
        }
        return sets;
    }
}
