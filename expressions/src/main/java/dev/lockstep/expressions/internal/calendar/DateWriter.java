package dev.lockstep.expressions.internal.calendar;

import static dev.lockstep.format.internal.type.Temporals.MICROS_PER_SECOND;

import dev.lockstep.expressions.internal.collation.TextCase;
import dev.lockstep.expressions.internal.text.Ordinals;
import dev.lockstep.format.internal.type.FormatSymbols;
import dev.lockstep.format.internal.type.Interval;
import dev.lockstep.format.internal.type.Numerics;
import dev.lockstep.format.internal.type.Temporals;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@code to_char} of a timestamp or an interval. Names are in English, unless {@code TM} asks for the locale's. */
public final class DateWriter {
    private static final List<String> ROMAN_MONTHS = List.of("I II III IV V VI VII VIII IX X XI XII".split(" "));
    private static final Set<String> OF_DATES_ONLY =
            Set.of("A.D. AD B.C. BC MONTH MON DAY DY D ID IDDD IW IYYY IYY IY I J TZ TZH TZM OF RM".split(" "));

    /** Null for an interval, whose fields may be negative. */
    private final @Nullable LocalDate date;

    private final int year;
    private final int month;
    private final int day;
    private final long micros;
    /** The zone in which the instant is shown, if the value has one. */
    private final Optional<Zone> zone;

    private final long instant;

    private DateWriter(
            @Nullable LocalDate date, int year, int month, int day, long micros, Optional<Zone> zone, long instant) {
        this.date = date;
        this.year = year;
        this.month = month;
        this.day = day;
        this.micros = micros;
        this.zone = zone;
        this.instant = instant;
    }

    public static String write(long value, Optional<Zone> zone, DateTemplate template, FormatSymbols symbols) {
        long timestamp = zone.isPresent() ? zone.get().toLocalUnchecked(value) : value;
        LocalDate date = Timestamps.date(timestamp);
        int year = (int) Math.abs(Extraction.ofDate(DateField.YEAR, date));
        return new DateWriter(
                        date,
                        year,
                        date.getMonthValue(),
                        date.getDayOfMonth(),
                        Timestamps.timeOfDay(timestamp),
                        zone,
                        value)
                .write(template, symbols);
    }

    public static String write(Interval span, DateTemplate template) {
        return new DateWriter(
                        null, span.months() / 12, span.months() % 12, span.days(), span.micros(), Optional.empty(), 0)
                .write(template, FormatSymbols.C);
    }

    /** A template that asks for nothing that an interval lacks. */
    public static DateTemplate templateForIntervals(String text) {
        DateTemplate template = new DateTemplate(text);
        template.refuse(OF_DATES_ONLY, "an interval");
        return template;
    }

    private String write(DateTemplate template, FormatSymbols symbols) {
        StringBuilder text = new StringBuilder();
        for (DateTemplate.Item item : template.items()) {
            if (date != null && item instanceof DateTemplate.Keyword key && key.isTranslated()) {
                int index = FormatSymbols.MONTHS.contains(key.written())
                        ? month - 1
                        : date.getDayOfWeek().getValue() - 1;
                text.append(symbols.get(key.written(), index));
            } else if (item instanceof DateTemplate.Keyword key) {
                text.append(date != null && OF_DATES_ONLY.contains(key.name()) ? ofDate(key, date) : ofAny(key));
            } else {
                text.appendCodePoint(((DateTemplate.Verbatim) item).character());
            }
        }
        return text.toString();
    }

    private String ofAny(DateTemplate.Keyword key) {
        long hour = micros / Timestamps.MICROS_PER_HOUR;
        long dayOfYear = date == null ? (12L * year + month) * Interval.DAYS_PER_MONTH + day : date.getDayOfYear();
        return switch (key.name()) {
            case "AM", "PM" -> cased(key, hour % 24 >= 12 ? "PM" : "AM");
            case "A.M.", "P.M." -> cased(key, hour % 24 >= 12 ? "P.M." : "A.M.");
            case "HH", "HH12" -> number(key, hour % 12 == 0 ? 12 : hour % 12, hour < 0 ? 3 : 2);
            case "HH24" -> signed(key, hour, 2);
            case "MI" -> signed(key, micros / Timestamps.MICROS_PER_MINUTE % 60, 2);
            case "SS" -> signed(key, micros / MICROS_PER_SECOND % 60, 2);
            case "SSSS", "SSSSS" -> number(key, micros / MICROS_PER_SECOND, 0);
            case "MS" -> fraction(key, 3);
            case "US" -> fraction(key, 6);
            case "FF1", "FF2", "FF3", "FF4", "FF5", "FF6" ->
                fraction(key, key.name().charAt(2) - '0');
            case "DD" -> number(key, day, 2);
            case "DDD" -> number(key, dayOfYear, 3);
            case "W" -> number(key, (day - 1L) / 7 + 1, 0);
            case "WW" -> number(key, (dayOfYear - 1) / 7 + 1, 2);
            case "MM" -> signed(key, month, 2);
            case "Q" -> month == 0 ? "" : number(key, (month - 1) / 3 + 1, 0);
            case "YYYY", "YYY", "YY", "Y" -> year(key, year);
            case "Y,YYY" -> Ordinals.of(year / 1000 + "," + zeroPadded(year % 1000, 3), key.suffix());
            case "CC" -> signed(key, date == null ? year / 100 : Extraction.ofDate(DateField.CENTURY, date), 2);
            default -> "";
        };
    }

    private String ofDate(DateTemplate.Keyword key, LocalDate known) {
        long weekday = Extraction.ofDate(DateField.ISODOW, known);
        long week = Extraction.ofDate(DateField.WEEK, known);
        return switch (key.name()) {
            case "AD", "BC" -> cased(key, known.getYear() > 0 ? "AD" : "BC");
            case "A.D.", "B.C." -> cased(key, known.getYear() > 0 ? "A.D." : "B.C.");
            case "MONTH" -> word(key, known.getMonth().name(), key.isPadded() ? 9 : 0);
            case "MON" -> cased(key, known.getMonth().name().substring(0, 3));
            case "RM" -> word(key, ROMAN_MONTHS.get(month - 1), key.isPadded() ? 4 : 0);
            case "DAY" -> word(key, known.getDayOfWeek().name(), key.isPadded() ? 9 : 0);
            case "DY" -> cased(key, known.getDayOfWeek().name().substring(0, 3));
            case "D" -> number(key, weekday % 7 + 1, 0);
            case "ID" -> number(key, weekday, 0);
            case "IDDD" -> number(key, 7 * (week - 1) + weekday, 3);
            case "IW" -> number(key, week, 2);
            case "J" -> number(key, Extraction.ofDate(DateField.JULIAN, known), 0);
            case "TZ" ->
                cased(key, zone.map(shown -> shown.abbreviation(instant)).orElse(""));
            case "TZH" -> offset().replaceFirst(":.*", "");
            case "TZM" -> offset().replaceFirst(".*:", "");
            case "OF" -> offset().replaceFirst(":00$", "").replaceFirst("(?<=[+-])0", key.isPadded() ? "0" : "");
            default -> year(key, Math.abs(Extraction.ofDate(DateField.ISOYEAR, known)));
        };
    }

    /** In hours and minutes. */
    private String offset() {
        return Zone.offsetText(zone.map(shown -> shown.secondsEast(instant)).orElse(0L), true)
                .replaceFirst("(:.*):.*", "$1");
    }

    /** As many digits as the keyword has letters, but all from four on. */
    private static String year(DateTemplate.Keyword key, long number) {
        int digits = key.name().length();
        return number(
                key,
                digits == 4 ? number : number % Numerics.powerOfTen(digits),
                digits == 1 ? 0 : number < 0 ? digits + 1 : digits);
    }

    private String fraction(DateTemplate.Keyword key, int digits) {
        return Ordinals.of(
                zeroPadded(micros % MICROS_PER_SECOND / Numerics.powerOfTen(Temporals.DIGITS - digits), digits),
                key.suffix());
    }

    private static String signed(DateTemplate.Keyword key, long number, int digits) {
        return number(key, number, number < 0 ? digits + 1 : digits);
    }

    private static String number(DateTemplate.Keyword key, long number, int width) {
        return Ordinals.of(zeroPadded(number, key.isPadded() ? width : 0), key.suffix());
    }

    private static String zeroPadded(long number, int width) {
        String sign = number < 0 ? "-" : "";
        String digits = Long.toString(Math.abs(number));
        return sign + "0".repeat(Math.max(0, width - sign.length() - digits.length())) + digits;
    }

    private static String word(DateTemplate.Keyword key, String capitals, int width) {
        return cased(key, capitals) + " ".repeat(Math.max(0, width - capitals.length()));
    }

    /** A word in the case of its keyword. */
    private static String cased(DateTemplate.Keyword key, String capitals) {
        if (key.written().equals(key.name())) {
            return capitals;
        }
        return Character.isUpperCase(key.written().charAt(0))
                ? TextCase.UNICODE.letters().capitalize(capitals)
                : capitals.toLowerCase(Locale.ROOT);
    }
}
