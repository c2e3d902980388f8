package dev.lockstep.debezium.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Temporals;
import dev.lockstep.format.internal.type.TextForm;
import io.debezium.connector.postgresql.PostgresValueConverter;
import io.debezium.connector.postgresql.UnchangedToastedReplicationMessageColumn;
import io.debezium.data.SpecialValueDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a value as one cell, with the same bytes whether it came as PostgreSQL's text or as Debezium parsed that
 * text. A keyless table finds its rows by those bytes. Not thread-safe.
 */
final class CellEncoder {
    private final RowWriter cell = new RowWriter();

    byte[] ofText(Kind kind, String text) {
        try {
            cell.putValue(TextForm.parse(kind, text));
        } catch (LockstepException e) {
            cell.putUndecodable(text);
        }
        return cell.finish();
    }

    /** A value of another class than its kind calls for may have been bent, so it is undecodable. */
    byte[] ofParsed(Kind kind, Object parsed) {
        if (parsed instanceof String text) {
            return ofText(kind, text);
        }
        if (UnchangedToastedReplicationMessageColumn.isUnchangedToastedValue(parsed)) {
            cell.putUnchanged();
            return cell.finish();
        }
        Object value = valueOf(kind, parsed);
        if (value == null) {
            cell.putUndecodable(PrintedForm.of(parsed));
        } else {
            cell.putValue(value);
        }
        return cell.finish();
    }

    private static @Nullable Object valueOf(Kind kind, Object parsed) {
        return switch (kind) {
            case BOOLEAN -> parsed instanceof Boolean truth ? (Object) (truth ? 1L : 0L) : null;
            case SMALLINT, INTEGER, BIGINT ->
                parsed instanceof Integer || parsed instanceof Long ? (Object) ((Number) parsed).longValue() : null;
            case NUMERIC -> parsed instanceof SpecialValueDecimal number ? numeric(number) : null;
            case REAL -> parsed instanceof Float number ? (Object) number.doubleValue() : null;
            case DOUBLE -> parsed instanceof Double ? parsed : null;
            case DATE -> parsed instanceof LocalDate date ? (Object) days(date) : null;
            case TIMESTAMP -> parsed instanceof Instant time ? timestamp(time) : null;
            case TIMESTAMPTZ -> parsed instanceof OffsetDateTime time ? timestamptz(time) : null;
            case BYTEA -> parsed instanceof byte[] ? parsed : null;
            case TEXT, UUID, CHAR, TIME, INTERVAL, JSON, JSONB, ENUM, ARRAY -> null;
            case OTHER -> PrintedForm.of(parsed).getBytes(UTF_8);
        };
    }

    private static Number numeric(SpecialValueDecimal number) {
        return number.getDecimalValue().map(Number.class::cast).orElseGet(number::toDouble);
    }

    private static long days(LocalDate date) {
        if (date.equals(PostgresValueConverter.POSITIVE_INFINITY_LOCAL_DATE)) {
            return Temporals.INFINITY;
        }
        return date.equals(PostgresValueConverter.NEGATIVE_INFINITY_LOCAL_DATE)
                ? Temporals.MINUS_INFINITY
                : date.toEpochDay();
    }

    private static @Nullable Long timestamp(Instant time) {
        return micros(
                time,
                PostgresValueConverter.NEGATIVE_INFINITY_INSTANT,
                PostgresValueConverter.POSITIVE_INFINITY_INSTANT);
    }

    private static @Nullable Long timestamptz(OffsetDateTime time) {
        return micros(
                time.toInstant(),
                PostgresValueConverter.NEGATIVE_INFINITY_OFFSET_DATE_TIME.toInstant(),
                PostgresValueConverter.POSITIVE_INFINITY_OFFSET_DATE_TIME.toInstant());
    }

    /** Null in the last thirty years of PostgreSQL's range, which microseconds since 1970 cannot reach. */
    private static @Nullable Long micros(Instant time, Instant minusInfinity, Instant infinity) {
        if (time.equals(minusInfinity) || time.equals(infinity)) {
            return time.equals(infinity) ? Temporals.INFINITY : Temporals.MINUS_INFINITY;
        }
        LocalDateTime utc = LocalDateTime.ofInstant(time, ZoneOffset.UTC);
        try {
            return Temporals.midnight(utc.toLocalDate().toEpochDay()) + utc.getLong(ChronoField.MICRO_OF_DAY);
        } catch (LockstepException e) {
            return null;
        }
    }
}
