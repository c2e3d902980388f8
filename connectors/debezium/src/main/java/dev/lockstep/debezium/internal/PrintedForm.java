package dev.lockstep.debezium.internal;

import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.TextForm;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.regex.Pattern;
import org.postgresql.util.PGInterval;
import org.postgresql.util.PGobject;

/**
 * Gives back the text that Debezium parsed, as PostgreSQL prints it under the settings of {@link Connections}. That
 * text is what the snapshot has, and it does not change with a library's version.
 */
final class PrintedForm {
    private static final Pattern JAVA_DOUBLE = Pattern.compile("-?\\d+\\.\\d+(E-?\\d+)?");
    private static final DateTimeFormatter TIMESTAMP = new DateTimeFormatterBuilder()
            .appendPattern("u-MM-dd HH:mm:ss")
            .appendFraction(ChronoField.MICRO_OF_SECOND, 0, 6, true)
            .toFormatter(Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private PrintedForm() {}

    static String of(Object parsed) {
        if (parsed instanceof PGInterval interval) {
            return interval(interval);
        }
        if (parsed instanceof PGobject shape) {
            return JAVA_DOUBLE
                    .matcher(shape.toString())
                    .replaceAll(number -> TextForm.format(Kind.DOUBLE, Double.valueOf(number.group())));
        }
        if (parsed instanceof BigDecimal money) {
            return String.format(Locale.ROOT, money.signum() < 0 ? "-$%,.2f" : "$%,.2f", money.abs());
        }
        if (parsed instanceof Instant time) {
            return TIMESTAMP.format(time);
        }
        if (parsed instanceof OffsetDateTime time) {
            return TIMESTAMP.format(time) + "+00";
        }
        // An array keeps the text that it was made from.
        return parsed instanceof byte[] bytes ? TextForm.format(Kind.BYTEA, bytes) : parsed.toString();
    }

    private static String interval(PGInterval interval) {
        BigDecimal seconds =
                BigDecimal.valueOf(interval.getWholeSeconds() * 1_000_000L + interval.getMicroSeconds(), 6);
        String date = part(interval.getYears(), "Y") + part(interval.getMonths(), "M") + part(interval.getDays(), "D");
        String time = part(interval.getHours(), "H")
                + part(interval.getMinutes(), "M")
                + (seconds.signum() == 0 ? "" : seconds.stripTrailingZeros().toPlainString() + "S");
        if (time.isEmpty()) {
            return date.isEmpty() ? "PT0S" : "P" + date;
        }
        return "P" + date + "T" + time;
    }

    private static String part(int count, String unit) {
        return count == 0 ? "" : count + unit;
    }
}
