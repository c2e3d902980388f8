package dev.lockstep.sql.internal.syntax;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A query as written. */
public sealed interface QuerySyntax {
    Location location();

    record Select(
            boolean distinct,
            List<Term> distinctOn,
            List<Item> items,
            List<FromItem> from,
            Optional<Term> where,
            Optional<GroupBy> groupBy,
            Optional<Term> having,
            Map<String, WindowSyntax> windows,
            Location location)
            implements QuerySyntax {
        /** A {@code SELECT *} with no other clause. */
        public static Select everything(List<FromItem> from, Location location) {
            List<Item> star = List.of(new Item(new Term.Star(List.of(), location), Optional.empty()));
            return new Select(
                    false,
                    List.of(),
                    star,
                    from,
                    Optional.empty(),
                    Optional.empty(),
                    Optional.empty(),
                    Map.of(),
                    location);
        }
    }

    record Item(Term term, Optional<Name> alias) {}

    /** The grouping sets, with ROLLUP and CUBE spelt out. A plain GROUP BY is one set. */
    record GroupBy(List<List<Term>> sets, boolean distinctSets) {}

    record Values(List<List<Term>> rows, Location location) implements QuerySyntax {}

    /** A query, and others that are combined with it from left to right. */
    record Combined(QuerySyntax first, List<Branch> branches, Location location) implements QuerySyntax {}

    record Branch(SetOperator operator, boolean all, QuerySyntax query) {}

    enum SetOperator {
        UNION,
        INTERSECT,
        EXCEPT
    }

    /** ORDER BY, LIMIT and OFFSET, around a query that is neither a WITH nor another of these. */
    record Ordered(QuerySyntax body, Tail tail, Location location) implements QuerySyntax {}

    record Tail(List<Ordering> orderBy, Optional<Term> limit, Optional<Term> offset, boolean withTies) {
        public static final Tail NONE = new Tail(List.of(), Optional.empty(), Optional.empty(), false);
    }

    record With(boolean recursive, List<Definition> definitions, QuerySyntax body, Location location)
            implements QuerySyntax {}

    record Definition(Name name, List<Name> columns, QuerySyntax query) {}
}
