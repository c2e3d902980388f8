package dev.lockstep.sql.internal.binder;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.expression.Casts;
import dev.lockstep.operators.internal.expression.Evaluator;
import dev.lockstep.operators.internal.expression.Expression;
import dev.lockstep.sql.internal.syntax.Location;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** PostgreSQL's rules for converting a value, and for finding the type that several values share. */
final class Coercion {
    /** Within a ladder, each kind converts implicitly to those after it. */
    private static final List<List<Kind>> LADDERS = List.of(
            List.of(Kind.SMALLINT, Kind.INTEGER, Kind.BIGINT, Kind.NUMERIC, Kind.REAL, Kind.DOUBLE),
            List.of(Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ));

    private Coercion() {}

    static boolean isImplicit(Kind from, Kind to) {
        return from == to
                || LADDERS.stream()
                        .anyMatch(ladder -> ladder.contains(from) && ladder.indexOf(from) < ladder.indexOf(to));
    }

    /** The kind to which all typed values convert implicitly. It is text if none is typed. */
    static Optional<Kind> commonKind(List<Bound> values) {
        List<Kind> kinds = values.stream()
                .filter(value -> !value.untyped())
                .map(Bound::kind)
                .distinct()
                .toList();
        return kinds.isEmpty()
                ? Optional.of(Kind.TEXT)
                : kinds.stream()
                        .filter(to -> kinds.stream().allMatch(from -> isImplicit(from, to)))
                        .findFirst();
    }

    /** The type of a CASE, a UNION column or the like. It keeps modifiers only if all values have the same. */
    static Type commonType(String construct, List<Bound> values, Location location) {
        Type first = values.get(0).type();
        if (values.stream().allMatch(value -> value.type().equals(first))) {
            return first;
        }
        return Type.of(commonKind(values).filter(kind -> kind != Kind.OTHER).orElseThrow(() -> {
            String types = values.stream()
                    .filter(value -> !value.untyped())
                    .map(Bound::typeName)
                    .distinct()
                    .collect(Collectors.joining(" and "));
            return location.error(ErrorCode.SQL_TYPE_MISMATCH, construct + " types " + types + " cannot be matched");
        }));
    }

    /** Converts a value to a kind, unless it has it. */
    static Expression toKind(Bound value, Kind kind) {
        return value.kind() == kind ? value.expression() : cast(value, Type.of(kind), value.location());
    }

    static Expression toBoolean(Bound value, String construct) {
        if (!value.untyped() && value.kind() != Kind.BOOLEAN) {
            throw value.location()
                    .error(ErrorCode.SQL_TYPE_MISMATCH, construct + " needs a boolean, not " + value.typeName());
        }
        return toKind(value, Kind.BOOLEAN);
    }

    static Expression cast(Bound value, Type type, Location location) {
        Expression operand = value.untyped() ? literal(value, type.kind()) : value.expression();
        if (!Casts.exists(operand.type().kind(), type.kind())) {
            throw location.error(ErrorCode.SQL_TYPE_MISMATCH, "cannot cast type " + value.typeName() + " to " + type);
        }
        return operand.type().equals(type) ? operand : new Expression.Cast(operand, type);
    }

    /** A string that is no value of its type is refused at once, even in a branch that is never taken. */
    private static Expression literal(Bound untyped, Kind kind) {
        try {
            return Evaluator.constant(new Expression.Cast(untyped.expression(), Type.of(kind)));
        } catch (LockstepException e) {
            boolean temporal = isImplicit(kind, Kind.TIMESTAMPTZ) && e.code() == ErrorCode.VALUE_INVALID;
            // PostgreSQL reads many more forms of date, so this one may be right by its rules.
            throw temporal
                    ? untyped.location()
                            .error(
                                    ErrorCode.SQL_UNSUPPORTED,
                                    e.getMessage() + "; write it in ISO form, as 2024-01-31 10:00:00+02")
                    : untyped.location().invalid(e.getMessage());
        }
    }
}
