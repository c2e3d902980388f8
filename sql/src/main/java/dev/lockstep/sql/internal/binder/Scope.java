package dev.lockstep.sql.internal.binder;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.operators.internal.expression.Expression;
import dev.lockstep.operators.internal.expression.Expressions;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The names that a FROM clause brings, as expressions over its plan.
 *
 * @param fields what {@code *} gives and a bare name can mean
 */
record Scope(List<Field> fields, List<Range> ranges) {
    static final Scope EMPTY = new Scope(List.of(), List.of());

    /**
     * A table, subquery or aliased join.
     *
     * @param name has a schema only for a table without an alias
     * @param key columns that are never null and determine all the others, or none
     */
    record Range(RelationName name, List<Field> fields, List<Expression> key, Location location) {
        Range shifted(int distance) {
            return new Range(
                    name,
                    fields.stream().map(field -> field.shifted(distance)).toList(),
                    key.stream()
                            .map(column -> Expressions.shift(column, distance))
                            .toList(),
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
        return new Scope(
                fields.stream().map(field -> field.shifted(distance)).toList(),
                ranges.stream().map(range -> range.shifted(distance)).toList());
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
        return new Scope(
                Stream.concat(fields.stream(), right.fields.stream()).toList(),
                Stream.concat(ranges.stream(), right.ranges.stream()).toList());
    }

    boolean has(String name) {
        return fields.stream().anyMatch(field -> field.name().equals(name));
    }

    Field resolve(Term.Reference reference) {
        Location location = reference.location();
        List<Field> found = fieldsOf(reference.qualifier(), location).stream()
                .filter(field -> field.name().equals(reference.name()))
                .toList();
        if (found.size() == 1) {
            return found.get(0).at(location);
        }
        List<String> path = new ArrayList<>(reference.qualifier());
        path.add(reference.name());
        if (found.isEmpty() && ranges.stream().anyMatch(range -> range.answersTo(path))) {
            throw location.unsupported("a whole row as a value");
        }
        String column = "column \"" + String.join(".", path) + "\"";
        throw (found.isEmpty()
                        ? location.error(ErrorCode.SQL_UNKNOWN_NAME, column + " does not exist")
                        : location.error(ErrorCode.SQL_AMBIGUOUS_NAME, column + " is ambiguous"))
                .with(Fact.COLUMN, reference.name());
    }

    List<Field> expand(Term.Star star) {
        if (ranges.isEmpty() && fields.isEmpty()) {
            throw star.location().invalid("SELECT * needs a FROM clause");
        }
        return fieldsOf(star.qualifier(), star.location()).stream()
                .map(field -> field.at(star.location()))
                .toList();
    }

    private List<Field> fieldsOf(List<String> qualifier, Location location) {
        if (qualifier.isEmpty()) {
            return fields;
        }
        List<Range> found =
                ranges.stream().filter(range -> range.answersTo(qualifier)).toList();
        if (found.size() == 1) {
            return found.get(0).fields();
        }
        String table = String.join(".", qualifier);
        throw (found.isEmpty()
                        ? location.error(ErrorCode.SQL_UNKNOWN_NAME, "no table \"" + table + "\" is visible here")
                        : location.error(ErrorCode.SQL_AMBIGUOUS_NAME, "table \"" + table + "\" is ambiguous"))
                .with(Fact.TABLE, table);
    }
}
