package dev.lockstep.sql.internal.binder.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.expressions.internal.Casts;
import dev.lockstep.expressions.internal.Evaluator;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.calendar.ZonedText;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.sql.internal.syntax.Location;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** PostgreSQL's rules for converting a value, and for finding the type that several values share. */
public final class Coercion {
    /** Within a ladder, each kind converts implicitly to those after it. */
    private static final List<List<Kind>> LADDERS = List.of(
            List.of(Kind.SMALLINT, Kind.INTEGER, Kind.BIGINT, Kind.NUMERIC, Kind.REAL, Kind.DOUBLE),
            List.of(Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ),
            List.of(Kind.TIME, Kind.INTERVAL),
            List.of(Kind.CHAR, Kind.TEXT));

    private Coercion() {}

    public static boolean isImplicit(Kind from, Kind to) {
        return from == to
                || LADDERS.stream()
                        .anyMatch(ladder -> ladder.contains(from) && ladder.indexOf(from) < ladder.indexOf(to));
    }

    /** Whether a value converts without a cast, as an array does if its elements do. Modifiers do not count. */
    public static boolean isImplicit(Type from, Type to) {
        if (from.kind() == Kind.ARRAY && to.kind() == Kind.ARRAY) {
            return isImplicit(from.element(), to.element());
        }
        return from.kind() == to.kind() ? from.plain().equals(to.plain()) : isImplicit(from.kind(), to.kind());
    }

    /**
     * The kind at which an operator takes all typed values. It is text if none is typed. Enums and arrays share a kind
     * only if they share a type.
     */
    public static Optional<Kind> commonKind(List<BoundValue> values) {
        List<Type> types = plainTypes(values);
        return widest(types).map(Type::kind).filter(kind -> kind.isWholeType() || types.size() == 1);
    }

    /** The type of a CASE, a UNION column or the like. It keeps modifiers only if all values have the same. */
    public static Type commonType(String construct, List<BoundValue> values, Location location) {
        Type first = values.get(0).type();
        if (values.stream().allMatch(value -> value.type().equals(first))) {
            return first;
        }
        List<Type> types = plainTypes(values);
        Optional<Type> common = widest(types);
        if (common.isPresent() && common.get().scalar().kind().isString()) {
            // Text and char each convert to the other, so the first stays.
            return types.isEmpty() ? Type.TEXT : types.get(0);
        }
        boolean timeAndInterval = types.size() > 1 && common.equals(Optional.of(Type.INTERVAL));
        return common.filter(type -> type.kind() != Kind.OTHER && !timeAndInterval)
                .orElseThrow(() -> {
                    String names = types.stream().map(Type::name).collect(Collectors.joining(" and "));
                    return location.error(
                            ErrorCode.SQL_TYPE_MISMATCH, construct + " types " + names + " cannot be matched");
                });
    }

    private static List<Type> plainTypes(List<BoundValue> values) {
        return values.stream()
                .filter(value -> !value.untyped())
                .map(value -> value.type().plain())
                .distinct()
                .toList();
    }

    private static Optional<Type> widest(List<Type> types) {
        return types.isEmpty()
                ? Optional.of(Type.TEXT)
                : types.stream()
                        .filter(to -> types.stream().allMatch(from -> isImplicit(from, to)))
                        .findFirst();
    }

    /** Converts a value to a kind, unless it has it. */
    public static Expression toKind(BoundValue value, Kind kind) {
        return value.kind() == kind ? value.expression() : cast(value, Type.of(kind), value.location());
    }

    /** Converts a value to a type, unless it has it. Modifiers are neither added nor dropped. */
    public static Expression toType(BoundValue value, Type type) {
        Type plain = type.plain();
        return value.type().plain().equals(plain) ? value.expression() : cast(value, plain, value.location());
    }

    public static Expression toBoolean(BoundValue value, String construct) {
        if (!value.untyped() && value.kind() != Kind.BOOLEAN) {
            throw value.location()
                    .error(ErrorCode.SQL_TYPE_MISMATCH, construct + " needs a boolean, not " + value.typeName());
        }
        return toKind(value, Kind.BOOLEAN);
    }

    public static Expression cast(BoundValue value, Type type, Location location) {
        Expression operand = value.untyped() ? literal(value, type) : value.expression();
        if (!Casts.exists(operand.type(), type)) {
            throw location.error(ErrorCode.SQL_TYPE_MISMATCH, "cannot cast type " + value.typeName() + " to " + type);
        }
        return operand.type().equals(type) ? operand : new Expression.Cast(operand, type);
    }

    /** A string that is no value of its type is refused at once, even in a branch that is never taken. */
    private static Expression literal(BoundValue untyped, Type type) {
        Type written = untyped.onTyped().apply(type);
        Object text = Evaluator.constant(untyped.expression()).value();
        // The fields of an interval tell how to read it. Those of an array's elements do not.
        Type read = type.kind() == Kind.INTERVAL ? written : written.plain();
        try {
            return Expression.Literal.of(
                    text == null ? null : ZonedText.parse(read, new String((byte[]) text, UTF_8), untyped.zone()),
                    type.plain());
        } catch (LockstepException e) {
            if (e.code() == ErrorCode.SQL_UNSUPPORTED) {
                throw untyped.location().locate(e);
            }
            Kind kind = type.kind();
            boolean temporal =
                    (isImplicit(kind, Kind.TIMESTAMPTZ) || kind == Kind.TIME) && e.code() == ErrorCode.VALUE_INVALID;
            // PostgreSQL reads many more forms of date, so this one may be right by its rules.
            throw temporal
                    ? untyped.location()
                            .error(
                                    ErrorCode.SQL_UNSUPPORTED,
                                    e.plainMessage() + "; write it in ISO form, as 2024-01-31 10:00:00+02")
                    : untyped.location().invalid(e.plainMessage());
        }
    }
}
