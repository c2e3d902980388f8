package dev.lockstep.format.internal.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Dates, times and timestamps: their ranges, and their ISO text forms in UTC. */
public final class Temporals {
    public static final long INFINITY = Long.MAX_VALUE;
    public static final long MINUS_INFINITY = Long.MIN_VALUE;
    public static final long MICROS_PER_SECOND = 1_000_000;
    public static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;

    /** The most fractional digits that seconds have. */
    public static final int DIGITS = 6;

    private static final long FIRST_DAY = LocalDate.of(-4713, 11, 24).toEpochDay();
    private static final long LAST_DAY = LocalDate.of(5_874_897, 12, 31).toEpochDay();
    private static final long LAST_TIMESTAMP_DAY = Long.MAX_VALUE / MICROS_PER_DAY - 3;
    private static final long YEAR_2000_MICROS = LocalDate.of(2000, 1, 1).toEpochDay() * MICROS_PER_DAY;
    private static final Pattern ISO = Pattern.compile(
            "(?<year>\\d{4,7})-(?<month>\\d\\d?)-(?<day>\\d\\d?)"
                    + "(?:(?:T| +)(?<hour>\\d\\d?):(?<minute>\\d\\d?)(?::(?<second>\\d\\d?)(?<fraction>\\.\\d+)?)?"
                    + " *(?<zone>Z|UTC|GMT|(?<offset>[+-]\\d\\d?(?::\\d\\d){0,2}|[+-]\\d{4}))?)?"
                    + "(?: +(?:AD|(?<bc>BC)))?",
            Pattern.CASE_INSENSITIVE);

    private static final Pattern TIME = Pattern.compile(
            "(?:T?|(?<date>\\d{4,7}-\\d\\d?-\\d\\d?) +)"
                    + "(?<hour>\\d\\d?):(?<minute>\\d\\d?)(?::(?<second>\\d\\d?)(?<fraction>\\.\\d+)?)?"
                    + " *(?<half>[AP]M)? *(?:Z|UTC|GMT|(?<offset>[+-]\\d\\d?(?::\\d\\d){0,2}|[+-]\\d{4}))?",
            Pattern.CASE_INSENSITIVE);

    private Temporals() {}

    public static boolean isFinite(long value) {
        return value != INFINITY && value != MINUS_INFINITY;
    }

    public static long checkDate(long day) {
        if (day < FIRST_DAY || day > LAST_DAY) {
            throw Kind.DATE.outOfRange();
        }
        return day;
    }

    /** The timestamp at which a date starts. */
    public static long midnight(long day) {
        if (!isFinite(day)) {
            return day;
        }
        if (day < FIRST_DAY || day > LAST_TIMESTAMP_DAY) {
            throw Kind.TIMESTAMP.outOfRange();
        }
        return day * MICROS_PER_DAY;
    }

    public static long dateOf(long micros) {
        return isFinite(micros) ? Math.floorDiv(micros, MICROS_PER_DAY) : micros;
    }

    static long round(long micros, int digits) {
        // PostgreSQL rounds halves away from its own epoch.
        return isFinite(micros) ? roundSpan(micros - YEAR_2000_MICROS, digits) + YEAR_2000_MICROS : micros;
    }

    /** Rounds halves away from zero. */
    static long roundSpan(long micros, int digits) {
        long unit = Numerics.powerOfTen(DIGITS - digits);
        long rest = micros % unit;
        long rounded = micros - rest + (Math.abs(rest) * 2 >= unit ? Long.signum(micros) * unit : 0);
        if (rounded != 0 && Long.signum(rounded) != Long.signum(micros)) {
            throw Kind.INTERVAL.outOfRange();
        }
        return rounded;
    }

    /** A time of day, up to and including 24:00. A date before it and a zone after it are checked and dropped. */
    static long parseTime(String text) {
        Matcher time = TIME.matcher(text);
        if (!time.matches()) {
            throw Kind.TIME.invalidInput(text);
        }
        try {
            if (time.group("date") != null) {
                parse(Kind.DATE, time.group("date"));
            }
            offsetMicros(time.group("offset"));
            String half = time.group("half");
            int hour = field(time, "hour");
            if (half != null && hour > 12) {
                throw fieldOutOfRange(text);
            }
            return timeOfDay(time, half == null ? hour : hour % 12 + (half.equalsIgnoreCase("PM") ? 12 : 0));
        } catch (DateTimeException e) {
            throw fieldOutOfRange(text);
        }
    }

    static long parse(Kind kind, String text) {
        // PostgreSQL ends a timestamptz with the offset of its session, which is UTC wherever Lockstep reads one.
        boolean endsInUtc = text.endsWith("+00") && text.indexOf(':') >= 0;
        byte[] bytes = text.getBytes(UTF_8);
        long micros = IsoDateTime.timestamp(bytes, 0, bytes.length - (endsInUtc ? "+00".length() : 0));
        if (micros == IsoDateTime.NO_MATCH) {
            return parseAnyForm(kind, text);
        }
        return kind == Kind.DATE ? dateOf(micros) : micros;
    }

    /** Whether the text of a timestamp leaves its zone to the session. */
    public static boolean lacksZone(String text) {
        Matcher iso = ISO.matcher(text.strip());
        return iso.matches() && iso.group("zone") == null;
    }

    private static long parseAnyForm(Kind kind, String text) {
        Matcher iso = ISO.matcher(text);
        if (!iso.matches()) {
            return switch (text.toLowerCase(Locale.ROOT)) {
                case "infinity", "+infinity" -> INFINITY;
                case "-infinity" -> MINUS_INFINITY;
                case "epoch" -> 0;
                default -> throw kind.invalidInput(text);
            };
        }
        try {
            long day = day(iso);
            long time = timeOfDay(iso, field(iso, "hour"));
            long offset = offsetMicros(iso.group("offset"));
            if (kind == Kind.DATE) {
                return checkDate(day);
            }
            long micros = midnight(day) + time - (kind == Kind.TIMESTAMPTZ ? offset : 0);
            if (dateOf(micros) < FIRST_DAY) {
                throw kind.outOfRange();
            }
            return micros;
        } catch (DateTimeException e) {
            throw fieldOutOfRange(text);
        }
    }

    private static LockstepException fieldOutOfRange(String text) {
        return ErrorCode.VALUE_OUT_OF_RANGE.error("date/time field value out of range: " + Kind.quoted(text));
    }

    private static long day(Matcher iso) {
        int year = field(iso, "year");
        if (year == 0) {
            throw new DateTimeException("there is no year 0");
        }
        return LocalDate.of(iso.group("bc") == null ? year : 1 - year, field(iso, "month"), field(iso, "day"))
                .toEpochDay();
    }

    private static long timeOfDay(Matcher iso, int hour) {
        String fraction = iso.group("fraction");
        int minute = field(iso, "minute");
        int second = field(iso, "second");
        long micros = ((hour * 60L + minute) * 60 + second) * MICROS_PER_SECOND
                + (fraction == null ? 0 : (long) Math.rint(Double.parseDouble(fraction) * MICROS_PER_SECOND));
        if (minute > 59 || second > 60 || micros > MICROS_PER_DAY) {
            throw new DateTimeException("no such time of day");
        }
        return micros;
    }

    private static long offsetMicros(@Nullable String offset) {
        if (offset == null) {
            return 0;
        }
        int seconds =
                ZoneOffset.of(offset.replaceFirst("^([+-])(\\d:)", "$10$2")).getTotalSeconds();
        if (Math.abs(seconds) >= 16 * 3600) {
            throw new DateTimeException("no such offset");
        }
        return seconds * MICROS_PER_SECOND;
    }

    private static int field(Matcher iso, String name) {
        String digits = iso.group(name);
        return digits == null ? 0 : Integer.parseInt(digits);
    }

    /** The form of a cast to text. */
    static String format(Kind kind, long value) {
        return format(kind, value, ' ', "+00");
    }

    /** The form that {@code to_jsonb} gives. */
    public static String formatForJson(Kind kind, long value) {
        return format(kind, value, 'T', "+00:00");
    }

    /** @param offset what follows the time of a timestamptz, whose value is then what the clocks show */
    public static String format(Kind kind, long value, char separator, String offset) {
        if (!isFinite(value)) {
            return value == INFINITY ? "infinity" : "-infinity";
        }
        LocalDate date = LocalDate.ofEpochDay(kind == Kind.DATE ? value : dateOf(value));
        boolean beforeChrist = date.getYear() <= 0;
        StringBuilder text = new StringBuilder();
        pad(text, beforeChrist ? 1 - date.getYear() : date.getYear(), 4);
        pad(text.append('-'), date.getMonthValue(), 2);
        pad(text.append('-'), date.getDayOfMonth(), 2);
        if (kind != Kind.DATE) {
            appendTime(text.append(separator), Math.floorMod(value, MICROS_PER_DAY));
        }
        return text.append(kind == Kind.TIMESTAMPTZ ? offset : "")
                .append(beforeChrist ? " BC" : "")
                .toString();
    }

    /** Hours, minutes and seconds, without a sign. */
    static String formatTime(long micros) {
        StringBuilder text = new StringBuilder();
        appendTime(text, micros);
        return text.toString();
    }

    private static void appendTime(StringBuilder text, long micros) {
        long seconds = Math.abs(micros / MICROS_PER_SECOND);
        pad(text, seconds / 3600, 2);
        pad(text.append(':'), seconds / 60 % 60, 2);
        pad(text.append(':'), seconds % 60, 2);
        if (micros % MICROS_PER_SECOND != 0) {
            pad(text.append('.'), Math.abs(micros % MICROS_PER_SECOND), DIGITS);
            while (text.charAt(text.length() - 1) == '0') {
                text.setLength(text.length() - 1);
            }
        }
    }

    private static void pad(StringBuilder text, long number, int width) {
        String digits = Long.toString(number);
        text.append("0".repeat(Math.max(0, width - digits.length()))).append(digits);
    }
}
