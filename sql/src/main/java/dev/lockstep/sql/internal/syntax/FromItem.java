package dev.lockstep.sql.internal.syntax;

import dev.lockstep.format.internal.type.RelationName;
import java.util.List;
import java.util.Optional;

/** What a FROM clause reads, as written. */
public sealed interface FromItem {
    Location location();

    /** A table, a view or a query named by WITH. */
    record Named(RelationName name, Location location) implements FromItem {}

    record Subquery(QuerySyntax query, boolean lateral, Location location) implements FromItem {}

    /** A call, which may read the items before it. */
    record Function(Term.Call call, boolean withOrdinality, Location location) implements FromItem {}

    /** A user's stateful operator over a table or a query, as in {@code f(TABLE orders)}. */
    record OperatorCall(String name, FromItem input, Location location) implements FromItem {}

    /** An item under another name, and perhaps with other names for its first columns. */
    record Aliased(FromItem item, Name alias, List<Name> columns, Location location) implements FromItem {}

    /** A join with ON, with USING, or with neither if it is a cross join or natural. */
    record Joined(
            boolean keepsLeft,
            boolean keepsRight,
            FromItem left,
            FromItem right,
            Optional<Term> on,
            List<Name> using,
            boolean natural,
            Location location)
            implements FromItem {}
}
