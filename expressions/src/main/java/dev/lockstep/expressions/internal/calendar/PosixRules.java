package dev.lockstep.expressions.internal.calendar;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.temporal.TemporalAdjusters;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A zone as POSIX writes it, such as {@code UTC+3} or {@code CET-1CEST,M3.5.0,M10.5.0/3}. Its offsets count westwards. */
record PosixRules(String standardName, long standardEast, Optional<Summer> summer) implements Zone.Rules {
    private static final String NAME = "(<[^>]*>|[A-Z]*)";
    private static final String CLOCK = "([+-]?(?:1[0-5]\\d|16[0-7]|\\d\\d?)(?::[0-5]?\\d){0,2})";
    private static final String CHANGE = ",(M(?:1[0-2]|[1-9])\\.[1-5]\\.[0-6]|J?\\d{1,3})(?:/" + CLOCK + ")?";
    private static final Pattern FORM =
            Pattern.compile(NAME + CLOCK + "(?:(<[^>]+>|[A-Z]+)" + CLOCK + "?(?:" + CHANGE + CHANGE + ")?)?");
    private static final long SECONDS_PER_DAY = 86_400;

    record Summer(String name, long east, Change start, Change end) {}

    /** @param day as {@code Mmonth.week.weekday}, {@code Jday} without leap days, or a count from 0 */
    record Change(String day, long secondsOfDay) {
        /** As the clocks show it before they change. */
        long in(int year) {
            LocalDate date;
            if (day.startsWith("M")) {
                int[] parts = Stream.of(day.substring(1).split("\\."))
                        .mapToInt(Integer::parseInt)
                        .toArray();
                date = LocalDate.of(year, parts[0], 1)
                        .with(TemporalAdjusters.dayOfWeekInMonth(
                                parts[1] == 5 ? -1 : parts[1], DayOfWeek.SUNDAY.plus(parts[2])));
            } else if (day.startsWith("J")) {
                date = LocalDate.of(2001, 1, 1)
                        .plusDays(Long.parseLong(day.substring(1)) - 1)
                        .withYear(year);
            } else {
                date = LocalDate.of(year, 1, 1).plusDays(Long.parseLong(day));
            }
            return date.toEpochDay() * SECONDS_PER_DAY + secondsOfDay;
        }
    }

    /** Summer time without dates follows the rules of the United States. */
    static Optional<PosixRules> parse(String text) {
        Matcher form = FORM.matcher(text.toUpperCase(Locale.ROOT));
        if (!form.matches()) {
            return Optional.empty();
        }
        long east = -seconds(form.group(2), 0);
        Optional<Summer> summer = Optional.ofNullable(form.group(3))
                .map(name -> new Summer(
                        unquoted(name),
                        -seconds(form.group(4), -east - 3600),
                        new Change(Objects.requireNonNullElse(form.group(5), "M3.2.0"), seconds(form.group(6), 7200)),
                        new Change(
                                Objects.requireNonNullElse(form.group(7), "M11.1.0"), seconds(form.group(8), 7200))));
        return Optional.of(new PosixRules(unquoted(form.group(1)), east, summer));
    }

    private static String unquoted(String name) {
        return name.replaceAll("[<>]", "");
    }

    private static long seconds(@Nullable String clock, long otherwise) {
        if (clock == null) {
            return otherwise;
        }
        long size = Stream.of((clock + ":0:0").split(":"))
                .limit(3)
                .mapToLong(part -> Math.abs(Long.parseLong(part)))
                .reduce(0, (high, low) -> 60 * high + low);
        return clock.startsWith("-") ? -size : size;
    }

    private Optional<Summer> summerAt(long instant) {
        return summer.filter(rule -> {
            int year = LocalDate.ofEpochDay(Math.floorDiv(instant + standardEast, SECONDS_PER_DAY))
                    .getYear();
            long start = rule.start.in(year) - standardEast;
            long end = rule.end.in(year) - rule.east;
            return start < end ? instant >= start && instant < end : instant >= start || instant < end;
        });
    }

    @Override
    public long secondsEast(long instant) {
        return summer.isEmpty()
                ? standardEast
                : summerAt(instant).map(Summer::east).orElse(standardEast);
    }

    @Override
    public String abbreviation(long instant) {
        return summerAt(instant).map(Summer::name).orElse(standardName);
    }

    @Override
    public boolean isFixed() {
        return summer.isEmpty();
    }

    @Override
    public String version() {
        return "";
    }
}
