package dev.lockstep.format.internal.type;

import static java.util.Objects.requireNonNull;

import java.time.DayOfWeek;
import java.time.Month;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What the keywords of {@code to_char} write under a server's {@code lc_numeric}, {@code lc_monetary} and {@code lc_time}.
 * Only those that differ from the locale C are held, so a template that uses none of them needs no locale.
 *
 * @param byKeyword one text for a separator or the currency, plus and minus for {@code S}, the months from January, or the
 *     days from Monday
 */
public record FormatSymbols(Map<String, List<String>> byKeyword) {
    /** Stands for {@code G} in a template that also has {@code D}, where it can be another separator. */
    public static final String GROUP_BESIDE_DECIMAL = "GD";

    /** The keywords that the prefix {@code TM} translates, in each way that they can be written. */
    public static final List<String> MONTHS = List.of("MONTH", "Month", "month", "MON", "Mon", "mon");

    public static final List<String> DAYS = List.of("DAY", "Day", "day", "DY", "Dy", "dy");

    private static final Map<String, List<String>> OF_C = ofC();

    public static final FormatSymbols C = new FormatSymbols(Map.of());

    public FormatSymbols {
        Map<String, List<String>> differing = new TreeMap<>(byKeyword);
        differing.entrySet().removeAll(OF_C.entrySet());
        byKeyword = Collections.unmodifiableMap(differing);
    }

    private static Map<String, List<String>> ofC() {
        Map<String, List<String>> symbols = new HashMap<>(Map.of(
                "D",
                List.of("."),
                "G",
                List.of(","),
                GROUP_BESIDE_DECIMAL,
                List.of(","),
                "L",
                List.of(" "),
                "S",
                List.of("+", "-")));
        MONTHS.forEach(keyword -> symbols.put(keyword, inEnglish(keyword, Month.values())));
        DAYS.forEach(keyword -> symbols.put(keyword, inEnglish(keyword, DayOfWeek.values())));
        return symbols;
    }

    private static List<String> inEnglish(String keyword, Enum<?>[] constants) {
        boolean isShort = keyword.equalsIgnoreCase("MON") || keyword.equalsIgnoreCase("DY");
        int capitals = Character.isUpperCase(keyword.charAt(1))
                ? Integer.MAX_VALUE
                : Character.isUpperCase(keyword.charAt(0)) ? 1 : 0;
        return Stream.of(constants)
                .map(constant -> isShort ? constant.name().substring(0, 3) : constant.name())
                .map(name -> capitals > name.length()
                        ? name
                        : name.substring(0, capitals) + name.substring(capitals).toLowerCase(Locale.ROOT))
                .toList();
    }

    public String get(String keyword, int index) {
        return requireNonNull(byKeyword.getOrDefault(keyword, OF_C.get(keyword)))
                .get(index);
    }

    /** The same for some keywords, and as in C for all others. */
    public FormatSymbols only(Set<String> keywords) {
        Map<String, List<String>> kept = new HashMap<>(byKeyword);
        kept.keySet().retainAll(keywords);
        return new FormatSymbols(kept);
    }
}
