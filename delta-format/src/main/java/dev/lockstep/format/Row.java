package dev.lockstep.format;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An immutable row. Two are equal if their values are, in the same form: 2.5 is not 2.50.
 *
 * <pre>{@code
 * record Revenue(Region region, long orderCount, BigDecimal total) {}
 *
 * long orders = row.getLong("order_count");
 * OffsetDateTime last = row.get("last_order", OffsetDateTime.class);
 * Revenue revenue = row.as(Revenue.class);
 * }</pre>
 *
 * <table>
 *   <caption>The class of a value, and the others that can be asked for</caption>
 *   <tr><th>SQL<th>{@link #get(String)}<th>{@link #get(String, Class)} also gives
 *   <tr><td>boolean<td>Boolean<td>String
 *   <tr><td>smallint, integer, bigint<td>Short, Integer, Long<td>any number that holds it, String, and Boolean for 0 and 1
 *   <tr><td>numeric<td>BigDecimal, or a Double for NaN and the infinities<td>any number that holds it, String
 *   <tr><td>real, double precision<td>Float, Double<td>any number that holds it, String
 *   <tr><td>text, char(n), an enum<td>String<td>a Java enum, UUID
 *   <tr><td>uuid<td>UUID<td>String
 *   <tr><td>bytea<td>byte[]<td>
 *   <tr><td>date, timestamp<td>LocalDate, LocalDateTime; MIN and MAX are the infinities<td>
 *   <tr><td>timestamptz<td>Instant; MIN and MAX are the infinities<td>OffsetDateTime and ZonedDateTime, in UTC
 *   <tr><td>time<td>LocalTime; MAX is 24:00<td>
 *   <tr><td>interval<td>String, as PostgreSQL prints it<td>Duration if it has no months, Period if it has no time
 *   <tr><td>json, jsonb<td>String, as PostgreSQL prints it<td>
 *   <tr><td>an array<td>List, which may hold nulls<td>a Java array
 * </table>
 *
 * <p>A conversion that would lose something throws ROW_MAPPING_FAILED, as does a null for a primitive. The one rounding is
 * that of a numeric's fraction to the nearest {@code double}. A column that the row lacks throws IllegalArgumentException.
 */
public interface Row {
    Columns columns();

    @Nullable
    Object get(int index);

    /** Throws IllegalArgumentException if there is no such column. */
    @Nullable
    Object get(String column);

    /** The value as one of the classes in the table above. For a primitive, such as {@code int.class}, it is never null. */
    default <T> @Nullable T get(String column, Class<T> type) {
        return ValueConversion.convert(get(column), type, () -> column);
    }

    /** As {@link #get(String, Class)}, by the column's index from 0. */
    default <T> @Nullable T get(int index, Class<T> type) {
        return ValueConversion.convert(get(index), type, () -> columns().names().get(index));
    }

    default boolean isNull(String column) {
        return get(column) == null;
    }

    default boolean getBoolean(String column) {
        return requireNonNull(get(column, boolean.class));
    }

    default int getInt(String column) {
        return requireNonNull(get(column, int.class));
    }

    default long getLong(String column) {
        return requireNonNull(get(column, long.class));
    }

    default double getDouble(String column) {
        return requireNonNull(get(column, double.class));
    }

    default @Nullable BigDecimal getBigDecimal(String column) {
        return get(column, BigDecimal.class);
    }

    default @Nullable String getString(String column) {
        return get(column, String.class);
    }

    default @Nullable UUID getUuid(String column) {
        return get(column, UUID.class);
    }

    default @Nullable LocalDate getLocalDate(String column) {
        return get(column, LocalDate.class);
    }

    default @Nullable LocalDateTime getLocalDateTime(String column) {
        return get(column, LocalDateTime.class);
    }

    default @Nullable Instant getInstant(String column) {
        return get(column, Instant.class);
    }

    /**
     * The row as a record. Each component takes the column of its name, or else the one whose name differs only in case and
     * underscores, so {@code orderCount} takes {@code order_count}. Other columns are left out. A component may be of any
     * class that {@link #get(String, Class)} gives, a {@code List} of one, or an {@code Optional} of one.
     */
    default <R extends Record> R as(Class<R> type) {
        return RecordMapping.map(this, type);
    }

    /** The values by their columns' names, in the columns' order. Refuses a row with two columns of one name. */
    default Map<String, @Nullable Object> toMap() {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        for (String name : columns().names()) {
            if (values.containsKey(name)) {
                throw ErrorCode.ROW_MAPPING_FAILED
                        .error("two columns have this name, and a map would lose one; give one an alias")
                        .with(Fact.COLUMN, name);
            }
            values.put(name, get(values.size()));
        }
        return Collections.unmodifiableMap(values);
    }

    /** The values of the key's columns, or of all columns where there is no key. */
    List<@Nullable Object> key();

    /** One JSON object, with values as PostgreSQL's {@code to_jsonb} writes them in UTC. */
    String toJson();
}
