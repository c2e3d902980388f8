package dev.lockstep.debezium.json.internal.value;

import dev.lockstep.debezium.json.internal.event.ConnectorSettings.Times;
import dev.lockstep.debezium.json.internal.value.FieldEncoding.Form;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Temporals;
import dev.lockstep.format.internal.type.Type;
import java.time.LocalDate;
import java.util.Set;

/** Dates and timestamps that come as a count of days or fractions of a second since 1970. */
final class EpochTime {
    /**
     * What Debezium sends for the infinite dates. The count overflows in a way that depends on the release and the time zone,
     * and none of these is a valid date.
     */
    private static final Set<Long> INFINITE_DAYS =
            Set.of(2_146_033_979L, -2_147_472_692L, -622_191_234L, -622_191_233L);

    private static final Set<Long> MINUS_INFINITE_DAYS = Set.of(-2_147_472_691L, -625_821_272L, -625_821_271L);
    private static final long FAR_DAYS = 600_000_000;
    private static final long INFINITE_MILLIS = 9_223_372_036_825_200_000L;
    private static final long MINUS_INFINITE_MILLIS = -9_223_372_036_832_400_000L;

    private static final long YEAR_1980_SECONDS = LocalDate.of(1980, 1, 1).toEpochDay() * 86_400;
    private static final long YEAR_2100_SECONDS = LocalDate.of(2100, 1, 1).toEpochDay() * 86_400;

    private EpochTime() {}

    static long decode(long count, Type type, FieldEncoding encoding, Times mode) {
        if (type.kind() == Kind.DATE) {
            return date(count);
        }
        if (count == Long.MAX_VALUE || count == INFINITE_MILLIS) {
            return Temporals.INFINITY;
        }
        if (count == Long.MIN_VALUE || count == MINUS_INFINITE_MILLIS) {
            return Temporals.MINUS_INFINITY;
        }
        Form unit = encoding.form() == Form.UNSTATED ? timestampUnit(count, type, mode) : encoding.form();
        // Before 3.7, Debezium takes the infinities in milliseconds for microseconds, and converts them.
        if (unit == Form.MILLISECONDS && (count == INFINITE_MILLIS / 1000 || count == MINUS_INFINITE_MILLIS / 1000)) {
            return count > 0 ? Temporals.INFINITY : Temporals.MINUS_INFINITY;
        }
        return timestamp(micros(count, unit), type);
    }

    /** A time that comes as a count since midnight. */
    static long timeOfDay(long count, Type type, FieldEncoding encoding, DecodingContext decoding) {
        Form unit = switch (encoding.form()) {
            case UNSTATED -> timeUnit(count, type, decoding);
            case MILLISECONDS_OF_DAY -> Form.MILLISECONDS;
            case MICROSECONDS_OF_DAY -> Form.MICROSECONDS;
            case NANOSECONDS_OF_DAY -> Form.NANOSECONDS;
            default -> encoding.form();
        };
        long micros = micros(count, unit);
        if (micros < 0 || micros > Temporals.MICROS_PER_DAY) {
            throw Kind.TIME.outOfRange();
        }
        return micros;
    }

    private static Form timeUnit(long count, Type type, DecodingContext decoding) {
        Times mode = decoding.settings().times();
        // MySQL's connector has no mode in which a time's unit follows its precision.
        boolean isMicros = mode == Times.ADAPTIVE_TIME_MICROSECONDS || (mode == Times.ADAPTIVE && decoding.isBinlog());
        return isMicros ? Form.MICROSECONDS : timestampUnit(count, type, mode);
    }

    /**
     * The unit of a count without an embedded schema. Its size cannot prove the unit, so the user must state the mode unless
     * the count is 0.
     */
    private static Form timestampUnit(long count, Type type, Times mode) {
        return switch (mode) {
            case CONNECT -> Form.MILLISECONDS;
            case MICROSECONDS -> Form.MICROSECONDS;
            case NANOSECONDS -> Form.NANOSECONDS;
            case ADAPTIVE, ADAPTIVE_TIME_MICROSECONDS -> adaptiveUnit(count, type);
            case UNSTATED, ISOSTRING, STRUCTURED -> {
                if (count != 0) {
                    throw new AmbiguousValueException(
                            count
                                    + " has no unit; give the connector's mode with --debezium time.precision.mode, which is adaptive by default");
                }
                yield Form.MICROSECONDS;
            }
        };
    }

    /**
     * Under the adaptive modes, the declared precision gives the unit. A count that would be a recent time in the other unit
     * is refused.
     */
    private static Form adaptiveUnit(long count, Type type) {
        boolean isCoarse = type.precision() != Type.UNLIMITED && type.precision() <= 3;
        if (type.kind() != Kind.TIME && isRecent(count / (isCoarse ? 1_000_000 : 1000))) {
            throw new AmbiguousValueException(
                    count + " looks like " + (isCoarse ? "microseconds" : "milliseconds") + ", which " + type
                            + " does not come in; declare the precision that the source has, or correct time.precision.mode");
        }
        return isCoarse ? Form.MILLISECONDS : Form.MICROSECONDS;
    }

    private static long date(long day) {
        boolean isFar = Math.abs(day) > FAR_DAYS;
        if (isFar && INFINITE_DAYS.contains(day)) {
            return Temporals.INFINITY;
        }
        return isFar && MINUS_INFINITE_DAYS.contains(day) ? Temporals.MINUS_INFINITY : Temporals.checkDate(day);
    }

    private static boolean isRecent(long seconds) {
        return seconds >= YEAR_1980_SECONDS && seconds < YEAR_2100_SECONDS;
    }

    private static long micros(long count, Form unit) {
        if (unit == Form.MICROSECONDS) {
            return count;
        }
        if (unit == Form.NANOSECONDS) {
            return Math.floorDiv(count, 1000) + (Math.floorMod(count, 1000) >= 500 ? 1 : 0);
        }
        if (unit != Form.MILLISECONDS) {
            throw ErrorCode.VALUE_INVALID.error(count + " is a number, but the event's schema says text");
        }
        if (Math.abs(count) > Long.MAX_VALUE / 1000) {
            throw Kind.TIMESTAMP.outOfRange();
        }
        return count * 1000;
    }

    /** Checks the range of a timestamp, and rounds it to its declared precision. */
    static long timestamp(long micros, Type type) {
        long checked = Temporals.midnight(Temporals.dateOf(micros)) + Math.floorMod(micros, Temporals.MICROS_PER_DAY);
        return type.precision() == Type.UNLIMITED ? checked : (Long) type.fit(checked);
    }
}
