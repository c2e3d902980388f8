package dev.lockstep.sql.internal.binder;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.sql.internal.binder.value.BoundColumn;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The names that a FROM clause brings, as expressions over its plan.
 *
 * @param fields what {@code *} gives and a bare name can mean
 */
record Scope(List<BoundColumn> fields, List<Range> ranges) {
    static final Scope EMPTY = new Scope(List.of(), List.of());

    /** What a range's name means by itself. */
    enum Whole {
        ROW,
        /** A row, or null where an outer join has padded it. */
        PADDED_ROW,
        /** The one column of a function. */
        VALUE
    }

    /**
     * A table, subquery, function or aliased join.
     *
     * @param name has a schema only for a table without an alias
     * @param key columns that are never null and determine all the others, or none
     * @param presence a column that is null only where an outer join has padded the row
     */
    record Range(
            RelationName name,
            List<BoundColumn> fields,
            List<Expression> key,
            Optional<Expression> presence,
            Whole whole,
            Location location) {
        Range(RelationName name, List<BoundColumn> fields, List<Expression> key, Whole whole, Location location) {
            this(name, fields, key, key.stream().findFirst(), whole, location);
        }

        Range restated(UnaryOperator<Expression> change) {
            return new Range(
                    name,
                    Lists.map(fields, field -> field.restated(change)),
                    Lists.map(key, change),
                    presence.map(change),
                    whole,
                    location);
        }

        boolean answersTo(List<String> qualifier) {
            return qualifier.equals(List.of(name.name()))
                    || qualifier.equals(List.of(Objects.requireNonNullElse(name.schema(), "public"), name.name()));
        }

        boolean clashesWith(Range other) {
            return name.name().equals(other.name.name())
                    && (name.schema() == null || other.name.schema() == null || name.equals(other.name));
        }
    }

    static Scope of(Range range) {
        return new Scope(range.fields(), List.of(range));
    }

    Scope shifted(int distance) {
        UnaryOperator<Expression> shift = value -> Expressions.shift(value, distance);
        return new Scope(
                Lists.map(fields, field -> field.restated(shift)), Lists.map(ranges, range -> range.restated(shift)));
    }

    Scope padded() {
        return new Scope(
                fields,
                Lists.map(
                        ranges,
                        range -> range.whole == Whole.ROW
                                ? new Range(
                                        range.name,
                                        range.fields,
                                        range.key,
                                        range.presence,
                                        Whole.PADDED_ROW,
                                        range.location)
                                : range));
    }

    Scope plus(Scope right) {
        for (Range range : right.ranges) {
            if (ranges.stream().anyMatch(range::clashesWith)) {
                throw range.location()
                        .error(
                                ErrorCode.SQL_AMBIGUOUS_NAME,
                                "table name \"" + range.name().name() + "\" is given twice")
                        .with(Fact.TABLE, range.name());
            }
        }
        return new Scope(Lists.concat(fields, right.fields), Lists.concat(ranges, right.ranges));
    }

    boolean has(String name) {
        return fields.stream().anyMatch(field -> field.name().equals(name));
    }

    /** The column that a name means here, or nothing if it may mean one of a query around. */
    Optional<BoundColumn> find(Term.Reference reference) {
        Location location = reference.location();
        boolean isBare = reference.qualifier().isEmpty();
        Optional<List<BoundColumn>> candidates = isBare
                ? Optional.of(fields)
                : range(reference.qualifier(), location).map(Range::fields);
        List<BoundColumn> found = candidates.orElse(List.of()).stream()
                .filter(field -> field.name().equals(reference.name()))
                .toList();
        if (found.size() > 1) {
            throw location.error(ErrorCode.SQL_AMBIGUOUS_NAME, describe(reference) + " is ambiguous")
                    .with(Fact.COLUMN, reference.name());
        } else if (found.isEmpty() && isBare) {
            return range(List.of(reference.name()), location)
                    .filter(range -> range.whole == Whole.VALUE)
                    .map(range -> range.fields.get(0).at(location));
        } else if (found.isEmpty() && candidates.isPresent()) {
            throw unknownColumn(reference, candidates.get());
        }
        return found.stream().findFirst().map(field -> field.at(location));
    }

    /** Says why a name means nothing in any of these scopes. */
    static LockstepException unknown(Term.Reference reference, List<Scope> scopes) {
        List<Range> ranges =
                scopes.stream().flatMap(scope -> scope.ranges.stream()).toList();
        if (ranges.stream().anyMatch(range -> range.answersTo(Lists.plus(reference.qualifier(), reference.name())))) {
            return reference.location().unsupported("a whole row as a value");
        }
        return reference.qualifier().isEmpty()
                ? unknownColumn(
                        reference,
                        scopes.stream().flatMap(scope -> scope.fields.stream()).toList())
                : unknownTable(reference.qualifier(), ranges, reference.location());
    }

    private static LockstepException unknownColumn(Term.Reference reference, List<BoundColumn> fields) {
        return reference
                .location()
                .unknown(
                        describe(reference) + " does not exist", reference.name(), Lists.map(fields, BoundColumn::name))
                .with(Fact.COLUMN, reference.name());
    }

    private static LockstepException unknownTable(List<String> qualifier, List<Range> ranges, Location location) {
        String table = String.join(".", qualifier);
        return location.unknown(
                        "no table \"" + table + "\" is visible here",
                        table,
                        Lists.map(ranges, range -> range.name.name()))
                .with(Fact.TABLE, table);
    }

    private static String describe(Term.Reference reference) {
        return "column \"" + String.join(".", Lists.plus(reference.qualifier(), reference.name())) + "\"";
    }

    List<BoundColumn> expand(Term.Star star, @Nullable OuterScope enclosing) {
        Location location = star.location();
        List<String> table = star.qualifier();
        if (table.isEmpty() && ranges.isEmpty() && fields.isEmpty()) {
            throw location.invalid("SELECT * needs a FROM clause");
        }
        List<BoundColumn> all = Lists.map(
                table.isEmpty()
                        ? fields
                        : OuterScope.range(table, location, this, enclosing)
                                .orElseThrow(() -> unknownTable(table, ranges, location))
                                .fields(),
                field -> field.at(location));
        // The columns of a query around are compared, not just passed on.
        all.stream()
                .filter(field -> field.value().expression() instanceof Expression.Parameter)
                .forEach(BoundColumn::read);
        return all;
    }

    Optional<Range> range(List<String> qualifier, Location location) {
        List<Range> found =
                ranges.stream().filter(range -> range.answersTo(qualifier)).toList();
        if (found.size() > 1) {
            String table = String.join(".", qualifier);
            throw location.error(ErrorCode.SQL_AMBIGUOUS_NAME, "table \"" + table + "\" is ambiguous")
                    .with(Fact.TABLE, table);
        }
        return found.stream().findFirst();
    }
}
