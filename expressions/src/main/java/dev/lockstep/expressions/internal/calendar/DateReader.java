package dev.lockstep.expressions.internal.calendar;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Numerics;
import dev.lockstep.format.internal.type.Temporals;
import java.time.DayOfWeek;
import java.time.Month;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads the fields of {@code to_date} and {@code to_timestamp}. It is as lenient as PostgreSQL: one separator stands for
 * any other, spaces are skipped unless the template starts with FX, and either the text or the template may end early.
 */
public final class DateReader {
    private static final Set<String> UNREADABLE = Set.of("CC", "IDDD", "OF", "RM", "TZ", "W", "WW", "Y,YYY");
    private static final Set<String> WORDS =
            Set.of("A.D. AD A.M. AM B.C. BC P.M. PM DAY DY FX MONTH MON TZH".split(" "));
    private static final Set<String> OF_ISO_WEEKS = Set.of("IYYY", "IYY", "IY", "I", "IW", "ID");
    private static final Set<String> OF_MONTHS = Set.of("YYYY YYY YY Y MONTH MON MM DDD DD D".split(" "));
    /** Keywords that would have to agree with each other. */
    private static final List<Set<String>> ONE_OF_EACH =
            Stream.of("""
            YYYY YYY YY Y IYYY IYY IY I J, MONTH MON MM DDD IW J, DD DDD IW J, DAY DY D ID, AD BC A.D. B.C., AM PM A.M. P.M.,
            HH HH12 HH24, MI, SS, SSSS SSSSS, MS, US FF1 FF2 FF3 FF4 FF5 FF6, TZH, TZM""".split(",\\s")).map(names -> Set.of(names.split(" "))).toList();

    private static final List<String> MONTHS =
            Stream.of(Month.values()).map(Month::name).toList();
    private static final List<String> DAYS =
            Stream.of(DayOfWeek.values()).map(DayOfWeek::name).toList();

    private final DateScanner text;
    private final DateParts parts = new DateParts();
    private boolean exact;

    /** How many more spaces and separators have been skipped in the text than in the template. */
    private int surplus;

    private DateReader(String text) {
        this.text = new DateScanner(text);
    }

    /** A template that this class can read by. */
    public static DateTemplate template(String text) {
        DateTemplate template = new DateTemplate(text);
        template.refuse(UNREADABLE, "reading");
        template.refuseRepeats(ONE_OF_EACH);
        if (template.has(OF_ISO_WEEKS) && template.has(OF_MONTHS)) {
            throw ErrorCode.VALUE_INVALID.error("a template cannot mix ISO weeks with the fields of months and years");
        }
        return template;
    }

    public static DateParts read(String text, DateTemplate template) {
        DateReader reader = new DateReader(text);
        List<DateTemplate.Item> items = template.items();
        for (int i = 0; i < items.size() && !reader.text.isAtEnd(); i++) {
            if (items.get(i) instanceof DateTemplate.Keyword key) {
                reader.keyword(key, i + 1 < items.size() && startsWithDigit(items.get(i + 1)));
            } else {
                reader.surplus += i == 0 ? reader.text.skipSpaces() : 0;
                reader.verbatim((DateTemplate.Verbatim) items.get(i));
            }
        }
        return reader.parts;
    }

    private static boolean startsWithDigit(DateTemplate.Item item) {
        return item instanceof DateTemplate.Keyword key
                ? !WORDS.contains(key.name())
                : DateScanner.isDigit(((DateTemplate.Verbatim) item).character());
    }

    private void verbatim(DateTemplate.Verbatim item) {
        if (!exact && !item.quoted() && DateScanner.isSeparator(item.character())) {
            surplus -= text.skip(DateScanner::isSeparator) ? 0 : 1;
        } else if (!exact && surplus > 0) {
            surplus--;
        } else {
            text.skip(any -> true);
        }
    }

    private void keyword(DateTemplate.Keyword key, boolean beforeDigit) {
        exact |= key.name().equals("FX");
        surplus += exact ? 0 : text.skipSpaces();
        if (WORDS.contains(key.name()) && !key.name().equals("TZH")) {
            word(key.name());
        } else {
            numeric(key.name(), beforeDigit && key.isPadded() && key.suffix().isEmpty());
            key.suffix().chars().forEach(letter -> text.skip(any -> !key.name().startsWith("TZ")));
        }
        surplus = exact ? surplus : text.skipSpaces();
    }

    private void word(String name) {
        switch (name) {
            case "AM", "PM" -> parts.set(DateParts.Part.HALF_OF_DAY, text.oneOf(name, List.of("AM", "PM")));
            case "A.M.", "P.M." -> parts.set(DateParts.Part.HALF_OF_DAY, text.oneOf(name, List.of("A.M.", "P.M.")));
            case "AD", "BC" -> parts.set(DateParts.Part.BEFORE_CHRIST, text.oneOf(name, List.of("AD", "BC")));
            case "A.D.", "B.C." -> parts.set(DateParts.Part.BEFORE_CHRIST, text.oneOf(name, List.of("A.D.", "B.C.")));
            case "MONTH", "MON" ->
                parts.set(
                        DateParts.Part.MONTH, 1 + text.oneOf(name, name.equals("MON") ? abbreviated(MONTHS) : MONTHS));
            case "DAY", "DY" ->
                parts.set(DateParts.Part.WEEKDAY, 1 + text.oneOf(name, name.equals("DY") ? abbreviated(DAYS) : DAYS));
            default -> {}
        }
    }

    private void numeric(String name, boolean fixedWidth) {
        if (name.equals("TZH")) {
            boolean minusWasSkipped = surplus > 0 && text.follows('-');
            boolean west = text.skip(sign -> sign == '-')
                    || (!text.skip(sign -> sign == '+' || sign == ' ') && minusWasSkipped);
            parts.set(DateParts.Part.WEST, west ? 1 : 0);
        }
        int start = text.position();
        int number = fixedWidth ? text.numberOfWidth(name, width(name)) : text.number(name);
        int digits = text.position() - start;
        switch (name) {
            case "HH", "HH12" -> {
                parts.set(DateParts.Part.HOUR, number);
                parts.useTwelveHours();
            }
            case "HH24" -> parts.set(DateParts.Part.HOUR, number);
            case "MI" -> parts.set(DateParts.Part.MINUTE, number);
            case "SS" -> parts.set(DateParts.Part.SECOND, number);
            case "SSSS", "SSSSS" -> parts.set(DateParts.Part.SECOND_OF_DAY, number);
            case "MS" -> parts.set(DateParts.Part.MILLISECOND, number * Numerics.powerOfTen(Math.max(0, 3 - digits)));
            case "US", "FF1", "FF2", "FF3", "FF4", "FF5", "FF6" -> {
                parts.set(
                        DateParts.Part.MICROSECOND,
                        number * Numerics.powerOfTen(Math.max(0, Temporals.DIGITS - digits)));
                parts.roundTo(width(name));
            }
            case "TZH" -> parts.set(DateParts.Part.ZONE_HOUR, number);
            case "TZM" -> parts.set(DateParts.Part.ZONE_MINUTE, number);
            case "YYYY", "IYYY" -> parts.set(DateParts.Part.YEAR, number);
            case "YYY", "YY", "Y", "IYY", "IY", "I" ->
                parts.set(DateParts.Part.YEAR, digits < 4 ? nearestTo2020(number) : number);
            case "MM" -> parts.set(DateParts.Part.MONTH, number);
            case "DD" -> parts.set(DateParts.Part.DAY, number);
            case "DDD" -> parts.set(DateParts.Part.DAY_OF_YEAR, number);
            case "IW" -> parts.set(DateParts.Part.WEEK, number);
            case "ID" -> parts.set(DateParts.Part.WEEKDAY, number == 0 ? 7 : number);
            case "J" -> parts.set(DateParts.Part.JULIAN, number);
            default -> {}
        }
    }

    private static int width(String name) {
        return switch (name) {
            case "HH12", "HH24", "TZH", "TZM" -> 2;
            case "ID" -> 1;
            case "MS" -> 3;
            case "US" -> Temporals.DIGITS;
            default -> name.startsWith("FF") ? name.charAt(2) - '0' : name.length();
        };
    }

    private static int nearestTo2020(int year) {
        return year + (year < 70 ? 2000 : year < 100 ? 1900 : year < 520 ? 2000 : 1000);
    }

    private static List<String> abbreviated(List<String> names) {
        return names.stream().map(name -> name.substring(0, 3)).toList();
    }
}
