package dev.lockstep.sql.internal.syntax;

import java.util.List;
import java.util.Optional;

/** A query as written. */
public sealed interface QuerySyntax {
    Location location();

    record Select(
            boolean distinct,
            List<Item> items,
            List<FromItem> from,
            Optional<Term> where,
            List<Term> groupBy,
            Optional<Term> having,
            Location location)
            implements QuerySyntax {}

    record Item(Term term, Optional<Name> alias) {}

    record UnionAll(List<QuerySyntax> branches, Location location) implements QuerySyntax {}

    record With(List<Definition> definitions, QuerySyntax body, Location location) implements QuerySyntax {}

    record Definition(Name name, List<Name> columns, QuerySyntax query) {}
}
