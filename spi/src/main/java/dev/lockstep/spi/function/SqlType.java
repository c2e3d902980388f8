package dev.lockstep.spi.function;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A SQL type, with the Java class of its values.
 *
 * <pre>{@code
 * SqlType<BigDecimal> result = SqlType.NUMERIC;
 * SqlColumn tags = SqlType.TEXT.array().column("tags");
 * }</pre>
 *
 * @param <T> the Java class of a value
 */
public final class SqlType<T> {
    /** SQL's {@code boolean}. */
    public static final SqlType<Boolean> BOOLEAN = new SqlType<>("boolean");

    /** SQL's {@code smallint}. */
    public static final SqlType<Short> SMALLINT = new SqlType<>("smallint");

    /** SQL's {@code integer}. */
    public static final SqlType<Integer> INTEGER = new SqlType<>("integer");

    /** SQL's {@code bigint}. */
    public static final SqlType<Long> BIGINT = new SqlType<>("bigint");

    /** SQL's {@code numeric}. A row gives NaN and the infinities as a {@code Double}. */
    public static final SqlType<BigDecimal> NUMERIC = new SqlType<>("numeric");

    /** SQL's {@code real}. */
    public static final SqlType<Float> REAL = new SqlType<>("real");

    /** SQL's {@code double precision}. */
    public static final SqlType<Double> DOUBLE = new SqlType<>("double precision");

    /** SQL's {@code text}. */
    public static final SqlType<String> TEXT = new SqlType<>("text");

    /** SQL's {@code uuid}. */
    public static final SqlType<java.util.UUID> UUID = new SqlType<>("uuid");

    /** SQL's {@code bytea}. */
    public static final SqlType<byte[]> BYTEA = new SqlType<>("bytea");

    /** SQL's {@code date}. */
    public static final SqlType<LocalDate> DATE = new SqlType<>("date");

    /** SQL's {@code time}. */
    public static final SqlType<LocalTime> TIME = new SqlType<>("time");

    /** SQL's {@code timestamp}. */
    public static final SqlType<LocalDateTime> TIMESTAMP = new SqlType<>("timestamp");

    /** SQL's {@code timestamptz}. */
    public static final SqlType<Instant> TIMESTAMPTZ = new SqlType<>("timestamptz");

    /** SQL's {@code interval}. A value is its text, such as {@code 1 day 02:00:00}. */
    public static final SqlType<String> INTERVAL = new SqlType<>("interval");

    /** SQL's {@code jsonb}. A value is its JSON text. */
    public static final SqlType<String> JSONB = new SqlType<>("jsonb");

    private final String name;

    private SqlType(String name) {
        this.name = name;
    }

    /** The type of an array of these values, which may hold nulls. Arrays have one dimension. */
    public SqlType<List<@Nullable T>> array() {
        if (name.endsWith("[]")) {
            throw new IllegalStateException("an array has one dimension");
        }
        return new SqlType<>(name + "[]");
    }

    /** A parameter or column of this type. */
    public SqlColumn column(String columnName) {
        return new SqlColumn(columnName, this);
    }

    /** The type as SQL writes it. */
    public String name() {
        return name;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SqlType<?> type && name.equals(type.name);
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    @Override
    public String toString() {
        return name;
    }
}
