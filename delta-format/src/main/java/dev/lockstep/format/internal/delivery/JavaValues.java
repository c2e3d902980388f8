package dev.lockstep.format.internal.delivery;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.ArrayValues;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Interval;
import dev.lockstep.format.internal.type.JavaNames;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Temporals;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Converts between stored values and the classes that {@link Row} names. */
public final class JavaValues {
    private static final int LONG_DIGITS = 19;

    private static final Map<Class<?>, Kind> KINDS = Map.ofEntries(
            Map.entry(Boolean.class, Kind.BOOLEAN),
            Map.entry(Short.class, Kind.SMALLINT),
            Map.entry(Integer.class, Kind.INTEGER),
            Map.entry(Long.class, Kind.BIGINT),
            Map.entry(BigDecimal.class, Kind.NUMERIC),
            Map.entry(Float.class, Kind.REAL),
            Map.entry(Double.class, Kind.DOUBLE),
            Map.entry(String.class, Kind.TEXT),
            Map.entry(LocalDate.class, Kind.DATE),
            Map.entry(LocalTime.class, Kind.TIME),
            Map.entry(LocalDateTime.class, Kind.TIMESTAMP),
            Map.entry(Instant.class, Kind.TIMESTAMPTZ),
            Map.entry(UUID.class, Kind.UUID),
            Map.entry(byte[].class, Kind.BYTEA),
            Map.entry(Byte.class, Kind.SMALLINT),
            Map.entry(BigInteger.class, Kind.NUMERIC),
            Map.entry(Character.class, Kind.TEXT),
            Map.entry(OffsetDateTime.class, Kind.TIMESTAMPTZ),
            Map.entry(ZonedDateTime.class, Kind.TIMESTAMPTZ),
            Map.entry(Duration.class, Kind.INTERVAL),
            Map.entry(Period.class, Kind.INTERVAL));

    private JavaValues() {}

    public static Object of(Type type, Object stored) {
        return switch (type.kind()) {
            case BOOLEAN -> (Long) stored != 0;
            case SMALLINT -> ((Long) stored).shortValue();
            case INTEGER -> ((Long) stored).intValue();
            case BIGINT, NUMERIC, DOUBLE, BYTEA -> stored;
            case REAL -> ((Double) stored).floatValue();
            case TEXT, CHAR, INTERVAL, JSON, JSONB, ENUM, OTHER -> TextForm.format(type, stored);
            case TIME ->
                (Long) stored == Temporals.MICROS_PER_DAY ? LocalTime.MAX : LocalTime.ofNanoOfDay((Long) stored * 1000);
            case ARRAY ->
                ArrayValues.elements((byte[]) stored).stream()
                        .map(element -> element == null ? null : of(type.element(), element))
                        .toList();
            case UUID -> UUID.fromString(TextForm.format(type, stored));
            case DATE -> finite((Long) stored, LocalDate.MIN, LocalDate.MAX, LocalDate::ofEpochDay);
            case TIMESTAMP ->
                finite(
                        (Long) stored,
                        LocalDateTime.MIN,
                        LocalDateTime.MAX,
                        micros -> LocalDateTime.ofInstant(instant(micros), ZoneOffset.UTC));
            case TIMESTAMPTZ -> finite((Long) stored, Instant.MIN, Instant.MAX, JavaValues::instant);
        };
    }

    private static Object finite(long value, Object least, Object greatest, LongFunction<Object> otherwise) {
        return value == Temporals.MINUS_INFINITY
                ? least
                : value == Temporals.INFINITY ? greatest : otherwise.apply(value);
    }

    private static Instant instant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }

    /**
     * A value as a column stores it. It takes the classes that {@link Row} gives for the column, any number for a number,
     * any collection for an array, and the text that PostgreSQL would read. Like an INSERT, it rounds to the column's scale and refuses text that is too long.
     */
    public static @Nullable Object stored(Column column, @Nullable Object value) {
        try {
            if (value == null) {
                if (!column.nullable()) {
                    throw ErrorCode.VALUE_INVALID.error("null in a column that is declared NOT NULL");
                }
                return null;
            }
            return column.type().assign(exact(column.type(), value));
        } catch (LockstepException e) {
            throw e.with(Fact.COLUMN, column.name());
        }
    }

    /** The type that a value's class stands for. */
    public static Kind kindOf(Object value) {
        Kind kind = value instanceof Enum ? Kind.TEXT : KINDS.get(value.getClass());
        if (kind == null) {
            throw ErrorCode.VALUE_INVALID.error(
                    "no SQL type has values of the class " + value.getClass().getName());
        }
        return kind;
    }

    /** The same value, without a column's modifiers. */
    public static Object exact(Type type, Object value) {
        Kind kind = type.kind();
        if (value instanceof Number number && kind.isInteger()) {
            return TextForm.parse(type, integerText(number));
        } else if (value instanceof String text) {
            return TextForm.parse(type, wellFormed(text));
        } else if ((value instanceof Number && kind.isNumber())
                || (value instanceof Boolean && kind == Kind.BOOLEAN)
                || (value instanceof UUID && kind == Kind.UUID)) {
            return TextForm.parse(
                    type,
                    value instanceof Float real && kind == Kind.DOUBLE ? Double.toString(real) : value.toString());
        } else if (value instanceof byte[] bytes && kind == Kind.BYTEA) {
            return bytes.clone();
        } else if (value instanceof Collection<?> elements && kind == Kind.ARRAY) {
            return ArrayValues.of(
                    type.element(),
                    elements.stream()
                            .map(element -> element == null ? null : exact(type.element(), element))
                            .toList());
        } else if (value instanceof LocalTime time && kind == Kind.TIME) {
            return (time.toNanoOfDay() + 500) / 1000;
        } else if (value instanceof LocalDate date && kind == Kind.DATE) {
            return date.equals(LocalDate.MIN)
                    ? Temporals.MINUS_INFINITY
                    : date.equals(LocalDate.MAX) ? Temporals.INFINITY : Temporals.checkDate(date.toEpochDay());
        } else if (value instanceof LocalDateTime time && kind == Kind.TIMESTAMP) {
            return time.equals(LocalDateTime.MIN)
                    ? Temporals.MINUS_INFINITY
                    : time.equals(LocalDateTime.MAX) ? Temporals.INFINITY : micros(time.toInstant(ZoneOffset.UTC));
        } else if (value instanceof Instant time && kind == Kind.TIMESTAMPTZ) {
            return time.equals(Instant.MIN)
                    ? Temporals.MINUS_INFINITY
                    : time.equals(Instant.MAX) ? Temporals.INFINITY : micros(time);
        }
        return exactOfOtherClass(type, value);
    }

    /** Refuses half a surrogate pair, as a careless substring leaves it, since encoding would turn it into a question mark. */
    private static String wellFormed(String text) {
        for (int index = 0; index < text.length(); ) {
            int character = text.codePointAt(index);
            if (character >= Character.MIN_SURROGATE && character <= Character.MAX_SURROGATE) {
                throw ErrorCode.VALUE_INVALID.error("the text has half a surrogate pair at index " + index);
            }
            index += Character.charCount(character);
        }
        return text;
    }

    /**
     * A whole number's digits, though its class may print it as 2.0 or 1E+3. A floating-point number that is too large to tell
     * neighbouring integers apart may have been rounded already, so its text is left for the parser to refuse.
     */
    private static String integerText(Number number) {
        if (number instanceof BigDecimal decimal) {
            BigDecimal bare = decimal.stripTrailingZeros();
            return bare.scale() <= 0 && bare.scale() > -LONG_DIGITS ? bare.toPlainString() : decimal.toString();
        }
        boolean tellsIntegersApart = (number instanceof Double wide && Math.ulp(wide) <= 1)
                || (number instanceof Float narrow && Math.ulp(narrow) <= 1);
        return tellsIntegersApart && number.doubleValue() % 1 == 0
                ? Long.toString(number.longValue())
                : number.toString();
    }

    /** Takes the classes that {@link Row#get(String, Class)} converts to. */
    private static Object exactOfOtherClass(Type type, Object value) {
        Kind kind = type.kind();
        if (value instanceof OffsetDateTime time && kind == Kind.TIMESTAMPTZ) {
            return time.equals(OffsetDateTime.MIN)
                    ? Temporals.MINUS_INFINITY
                    : time.equals(OffsetDateTime.MAX) ? Temporals.INFINITY : micros(time.toInstant());
        } else if (value instanceof ZonedDateTime time && kind == Kind.TIMESTAMPTZ) {
            return micros(time.toInstant());
        } else if ((value instanceof Duration || value instanceof Period) && kind == Kind.INTERVAL) {
            return interval(value).bytes();
        } else if (value instanceof Enum<?> constant && kind == Kind.ENUM) {
            return TextForm.parse(
                    type, JavaNames.label(constant.name(), type.labels()).orElse(constant.name()));
        } else if (value instanceof Enum<?> constant && (kind == Kind.TEXT || kind == Kind.CHAR)) {
            return TextForm.parse(type, constant.name());
        } else if (value instanceof Character && (kind == Kind.TEXT || kind == Kind.CHAR)) {
            return TextForm.parse(type, wellFormed(value.toString()));
        } else if (value.getClass().isArray() && kind == Kind.ARRAY) {
            List<@Nullable Object> elements = new ArrayList<>();
            for (int index = 0; index < Array.getLength(value); index++) {
                elements.add(Array.get(value, index));
            }
            return exact(type, elements);
        }
        throw ErrorCode.VALUE_INVALID.error(
                "a " + value.getClass().getSimpleName() + " is no value of the type " + type.plain());
    }

    /** A Duration is exact time, so it becomes hours and never days, which a change of the clocks would stretch. */
    @SuppressWarnings("JavaPeriodGetDays") // The months are taken too.
    private static Interval interval(Object span) {
        try {
            if (span instanceof Period period) {
                return new Interval(Math.toIntExact(period.toTotalMonths()), period.getDays(), 0);
            }
            Duration time = (Duration) span;
            long wholeSeconds = Math.multiplyExact(time.getSeconds(), Temporals.MICROS_PER_SECOND);
            return new Interval(0, 0, Math.addExact(wholeSeconds, (time.getNano() + 500) / 1000));
        } catch (ArithmeticException e) {
            throw ErrorCode.VALUE_OUT_OF_RANGE.error("interval out of range");
        }
    }

    private static long micros(Instant time) {
        long day = Math.floorDiv(time.getEpochSecond(), 86_400);
        return Temporals.midnight(day)
                + (time.getEpochSecond() - day * 86_400) * Temporals.MICROS_PER_SECOND
                + (time.getNano() + 500) / 1000;
    }
}
