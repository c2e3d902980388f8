package dev.lockstep.mysql.source.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.mysql.ddl.internal.MySqlColumn;
import io.debezium.connector.binlog.event.BinlogDateTimeValue;
import io.debezium.connector.binlog.event.BinlogDateValue;
import java.io.Serializable;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Year;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.BitSet;
import java.util.UUID;

/**
 * Decodes a column's values from the log. The log has no signs, character sets or labels, so the definition supplies
 * those.
 */
final class LoggedCells {
    static final int BIGINT = 8;

    private LoggedCells() {}

    /** The server's number for the type under which it logs a column. */
    static int typeOf(MySqlColumn column) {
        return switch (column.family()) {
            case INTEGER ->
                switch (column.bytes()) {
                    case 1 -> 1;
                    case 2 -> 2;
                    case 3 -> 9;
                    case 4 -> 3;
                    default -> BIGINT;
                };
            case FLOAT -> 4;
            case DOUBLE -> 5;
            case DATE -> 10;
            case YEAR -> 13;
            case VARCHAR, VARBINARY -> 15;
            case BIT -> 16;
            case TIMESTAMP -> 17;
            case DATETIME -> 18;
            case TIME -> 19;
            case JSON -> 245;
            case DECIMAL -> 246;
            case TEXT, BLOB, JSON_TEXT -> 252;
            case CHAR, BINARY, ENUM, SET, UUID -> 254;
            case OTHER -> throw new IllegalArgumentException(column.typeName());
        };
    }

    static Object valueOf(MySqlColumn column, Serializable cell) {
        return switch (column.family()) {
            case INTEGER -> integer(column, ((Number) cell).longValue());
            case DECIMAL, VARBINARY, BLOB -> cell;
            case FLOAT, DOUBLE -> CellValues.floating(((Number) cell).doubleValue());
            case BIT -> CellValues.unsigned(column, Arrays.copyOf(((BitSet) cell).toLongArray(), 1)[0]);
            case YEAR -> ((Year) cell).getValue() == 1900 ? 0L : (long) ((Year) cell).getValue();
            case CHAR, VARCHAR, TEXT -> column.encoding().toUtf8((byte[]) cell);
            // The log leaves out the zeros with which these end.
            case BINARY -> Arrays.copyOf((byte[]) cell, column.size(0, 1));
            case UUID -> Arrays.copyOf((byte[]) cell, 16);
            case DATE, DATETIME, TIMESTAMP -> moment(column, cell);
            case TIME -> CellValues.interval(CellValues.micros(((Duration) cell).toNanos()));
            case ENUM -> CellValues.label(((Number) cell).longValue());
            case SET -> members(column, ((Number) cell).longValue());
            case JSON -> CellValues.json(BinaryJson.textOf((byte[]) cell));
            case JSON_TEXT -> CellValues.json(new String(column.encoding().toUtf8((byte[]) cell), UTF_8));
            case OTHER -> throw new IllegalArgumentException(column.typeName());
        };
    }

    private static Object integer(MySqlColumn column, long signed) {
        return column.unsigned()
                ? CellValues.unsigned(column, signed & (-1L >>> (Long.SIZE - column.bytes() * Byte.SIZE)))
                : (Object) signed;
    }

    private static Object moment(MySqlColumn column, Serializable cell) {
        if (cell instanceof BinlogDateTimeValue odd) {
            return CellValues.ofFields(
                    column,
                    odd.getYear(),
                    odd.getMonth(),
                    odd.getDay(),
                    odd.getHour(),
                    odd.getMinute(),
                    odd.getSecond(),
                    (int) CellValues.micros(odd.getNanos()));
        } else if (cell instanceof BinlogDateValue odd) {
            return CellValues.ofFields(column, odd.getYear(), odd.getMonth(), odd.getDay());
        } else if (cell instanceof ZonedDateTime utc) {
            return CellValues.timestamp(utc.toLocalDateTime());
        }
        return cell instanceof LocalDate date ? (Object) date.toEpochDay() : CellValues.timestamp((LocalDateTime) cell);
    }

    private static byte[] members(MySqlColumn set, long bits) {
        if (Long.SIZE - Long.numberOfLeadingZeros(bits) > set.arguments().size()) {
            throw ErrorCode.SCHEMA_CHANGED.error(
                    "the set " + set.name() + " has a new member, and no logged statement says why");
        }
        return BitSet.valueOf(new long[] {bits}).stream()
                .mapToObj(set.arguments()::get)
                .collect(joining(","))
                .getBytes(UTF_8);
    }
}
