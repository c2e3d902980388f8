package dev.lockstep.operators.internal.calendar;

import static dev.lockstep.format.internal.type.Temporals.MICROS_PER_SECOND;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Interval;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.TextForm;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A time zone. Its rules are those of the JVM.
 *
 * @param extraSeconds east of what the rules say, since Java's offsets end at 18 hours and PostgreSQL's do not
 */
public record Zone(ZoneRules rules, long extraSeconds) {
    /** In minutes east of Greenwich. They come before the names, so CET never has summer time. */
    private static final Map<String, Integer> ABBREVIATIONS = Stream.of("""
            utc 0, ut 0, uct 0, gmt 0, z 0, zulu 0, wet 0, bst 60, cet 60, cest 120, met 60, mest 120, eet 120, eest 180,
            ist 120, wat 60, sast 120, eat 180, pkt 300, ict 420, hkt 480, pht 480, jst 540, kst 540, awst 480, acst 570,
            acdt 630, aest 600, aedt 660, nzst 720, nzdt 780, brt -180, nst -210, ndt -150, ast -240, adt -180, est -300,
            edt -240, cst -360, cdt -300, mst -420, mdt -360, pst -480, pdt -420, akst -540, akdt -480, hst -600""".split(",\\s"))
            .map(entry -> entry.split(" "))
            .collect(Collectors.toUnmodifiableMap(entry -> entry[0], entry -> Integer.parseInt(entry[1])));

    private static final Map<String, String> NAMES = ZoneId.getAvailableZoneIds().stream()
            .filter(name -> !name.startsWith("SystemV/"))
            .collect(Collectors.toUnmodifiableMap(name -> name.toLowerCase(Locale.ROOT), name -> name));

    private static final Pattern POSIX = Pattern.compile("[a-z]*([+-]?)(\\d\\d?)(?::([0-5]?\\d)(?::([0-5]?\\d))?)?");

    /** A name, an abbreviation, or an offset as POSIX writes it, in which UTC+3 lies to the west. */
    public static Zone named(String name) {
        String word = name.toLowerCase(Locale.ROOT);
        Integer minutes = ABBREVIATIONS.get(word);
        String id = NAMES.get(word);
        Matcher posix = POSIX.matcher(word);
        if (minutes != null) {
            return fixed(60L * minutes);
        } else if (id != null) {
            return new Zone(ZoneId.of(id).getRules(), 0);
        } else if (posix.matches()) {
            long west = 3600 * number(posix, 2) + 60 * number(posix, 3) + number(posix, 4);
            return fixed(posix.group(1).equals("-") ? west : -west);
        }
        throw ErrorCode.VALUE_INVALID.error(
                "time zone \"" + name + "\" not recognized; use a name such as Europe/Oslo");
    }

    /** As {@link #named}, but a bare offset is read as in a timestamp, where +03 lies to the east. */
    public static Zone asInTimestamp(String name) {
        boolean isOffset = name.matches("[-+\\d].*");
        return isOffset
                ? fixed(-(Long) TextForm.parse(Kind.TIMESTAMPTZ, "1970-01-01 00:00 " + name) / MICROS_PER_SECOND)
                : named(name);
    }

    public static Zone of(Interval offset) {
        if (offset.months() != 0 || offset.days() != 0) {
            throw ErrorCode.VALUE_INVALID.error(
                    "interval time zone \"" + offset + "\" must not include months or days");
        }
        return fixed(offset.micros() / MICROS_PER_SECOND);
    }

    private static Zone fixed(long secondsEast) {
        return new Zone(ZoneOffset.UTC.getRules(), secondsEast);
    }

    private static long number(Matcher match, int group) {
        return match.group(group) == null ? 0 : Long.parseLong(match.group(group));
    }

    /** What the zone's clocks show at an instant. */
    public long toLocal(long instant) {
        return Timestamps.plusMicros(instant, micros(rules.getOffset(Instant.ofEpochSecond(seconds(instant)))));
    }

    /** When the clocks show a time. If they skip it or show it twice, the later reading counts. */
    public long toInstant(long local) {
        LocalDateTime shown = LocalDateTime.ofEpochSecond(seconds(local), 0, ZoneOffset.UTC);
        ZoneOffsetTransition change = rules.getTransition(shown);
        ZoneOffset offset = change != null && change.isOverlap() ? change.getOffsetAfter() : rules.getOffset(shown);
        return Timestamps.plusMicros(local, -micros(offset));
    }

    private long micros(ZoneOffset offset) {
        return (offset.getTotalSeconds() + extraSeconds) * MICROS_PER_SECOND;
    }

    private static long seconds(long micros) {
        return Math.floorDiv(micros, MICROS_PER_SECOND);
    }
}
