package dev.lockstep.core.plan;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.Row;
import java.math.BigDecimal;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An expression whose values are of the class {@code T}. */
public final class Value<T> {
    private final String sql;
    private final @Nullable String name;

    Value(String sql, @Nullable String name) {
        this.sql = sql;
        this.name = name;
    }

    /** A constant, of one of the classes that {@link Row} names. */
    public static <T> Value<T> of(T constant) {
        return new Value<>(Sql.literal(requireNonNull(constant)), null);
    }

    public static Value<Long> countRows() {
        return new Value<>("count(*)", null);
    }

    @SafeVarargs
    public static Value<Boolean> all(Value<Boolean> first, Value<Boolean>... others) {
        return Stream.of(others).reduce(first, (left, right) -> left.infix("AND", right));
    }

    @SafeVarargs
    public static Value<Boolean> any(Value<Boolean> first, Value<Boolean>... others) {
        return Stream.of(others).reduce(first, (left, right) -> left.infix("OR", right));
    }

    public static Value<Boolean> not(Value<Boolean> condition) {
        return condition.within("(NOT ", ")");
    }

    public Value<Boolean> is(Value<T> other) {
        return infix("=", other);
    }

    public Value<Boolean> isBelow(Value<T> other) {
        return infix("<", other);
    }

    public Value<Boolean> isAbove(Value<T> other) {
        return infix(">", other);
    }

    public Value<Boolean> isAtMost(Value<T> other) {
        return infix("<=", other);
    }

    public Value<Boolean> isAtLeast(Value<T> other) {
        return infix(">=", other);
    }

    public Value<Boolean> isNull() {
        return within("(", " IS NULL)");
    }

    public Value<T> plus(Value<T> other) {
        return infix("+", other);
    }

    public Value<T> minus(Value<T> other) {
        return infix("-", other);
    }

    public Value<T> times(Value<T> other) {
        return infix("*", other);
    }

    public Value<T> dividedBy(Value<T> other) {
        return infix("/", other);
    }

    /** The other value where this one is null. */
    public Value<T> orElse(Value<T> other) {
        return within("coalesce(", ", " + other.sql + ")");
    }

    public Value<BigDecimal> asDecimal() {
        return within("CAST(", " AS numeric)");
    }

    public Value<Long> count() {
        return within("count(", ")");
    }

    public Value<Long> countDistinct() {
        return within("count(DISTINCT ", ")");
    }

    /** A decimal whatever the number, where SQL's type would vary with it. */
    public Value<BigDecimal> sum() {
        return within("sum(", ")").asDecimal();
    }

    public Value<BigDecimal> average() {
        return within("avg(", ")").asDecimal();
    }

    public Value<T> min() {
        return within("min(", ")");
    }

    public Value<T> max() {
        return within("max(", ")");
    }

    /** Names it as a column of a result. A table's column keeps its own name unless it is given another. */
    public Value<T> as(String column) {
        return new Value<>(sql, column);
    }

    private <R> Value<R> infix(String operator, Value<?> other) {
        return within("(", " " + operator + " " + other.sql + ")");
    }

    private <R> Value<R> within(String before, String after) {
        return new Value<>(before + sql + after, null);
    }

    String sql() {
        return sql;
    }

    String selected() {
        if (name == null) {
            throw new IllegalArgumentException("a selected value needs a name: " + sql);
        }
        return sql + " AS " + Sql.name(name);
    }
}
