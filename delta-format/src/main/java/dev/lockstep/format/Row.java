package dev.lockstep.format;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An immutable row. Two are equal if their values are, in the same form: 2.5 is not 2.50.
 *
 * <table>
 *   <caption>Values</caption>
 *   <tr><td>boolean, smallint, integer, bigint<td>Boolean, Short, Integer, Long
 *   <tr><td>numeric<td>BigDecimal, or a Double for NaN and the infinities
 *   <tr><td>real, double precision<td>Float, Double
 *   <tr><td>text, uuid, bytea<td>String, UUID, byte[]
 *   <tr><td>date, timestamp, timestamptz<td>LocalDate, LocalDateTime, Instant; MIN and MAX are the infinities
 * <tr><td>time<td>LocalTime; MAX is 24:00
 *   <tr><td>char(n), json, jsonb, interval, an enum<td>String, as PostgreSQL prints it
 *   <tr><td>an array<td>List, which may hold nulls
 * </table>
 */
public interface Row {
    Columns columns();

    @Nullable
    Object get(int index);

    /** Throws IllegalArgumentException if there is no such column. */
    @Nullable
    Object get(String column);

    /** The values of the key's columns, or of all columns where there is no key. */
    List<@Nullable Object> key();

    /** One JSON object, with values as PostgreSQL's {@code to_jsonb} writes them in UTC. */
    String toJson();
}
