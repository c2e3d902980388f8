package dev.lockstep.expressions.internal.calendar;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Interval;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Temporals;
import dev.lockstep.format.internal.type.TextForm;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A time zone. The rules of a named one are those of the JVM. Two zones are equal if they have the same name. */
public final class Zone {
    public static final Zone UTC = new Zone("UTC", new PosixRules("UTC", 0, Optional.empty()));

    private static final long SECONDS_PER_DAY = 86_400;
    private static final long MAX_OFFSET_SECONDS = 7 * SECONDS_PER_DAY;
    private static final Pattern HOURS = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)");
    private static final Pattern INTERVAL = Pattern.compile("(?i)interval *'(.*)'");

    /** What the clocks show at each instant, which is given in seconds since 1970. */
    interface Rules {
        long secondsEast(long instant);

        String abbreviation(long instant);

        boolean isFixed();

        /** That of the data from which they come, if any. */
        String version();
    }

    private final String name;
    private final Rules rules;

    private Zone(String name, Rules rules) {
        this.name = name;
        this.rules = rules;
    }

    /** An abbreviation, a name, or rules as POSIX writes them, in which UTC+3 lies to the west. So CET never has summer time. */
    public static Zone named(String name) {
        return NamedRules.offsetOf(name).map(Zone::fixed).orElseGet(() -> ofRules(name));
    }

    /** As {@code SET timezone} reads it, which takes no abbreviation, but hours or an interval to the east. */
    public static Zone ofSetting(String setting) {
        Matcher interval = INTERVAL.matcher(setting);
        if (interval.matches()) {
            return ofOffsetSetting(of(Interval.of((byte[]) TextForm.parse(Kind.INTERVAL, interval.group(1)))));
        }
        return HOURS.matcher(setting).matches()
                ? ofOffsetSetting(fixed((long) (Double.parseDouble(setting) * 3600)))
                : ofRules(setting);
    }

    private static Zone ofOffsetSetting(Zone zone) {
        long east = zone.rules.secondsEast(0);
        if (east <= -MAX_OFFSET_SECONDS || east >= MAX_OFFSET_SECONDS) {
            throw ErrorCode.VALUE_INVALID.error("the time zone's offset is out of range");
        }
        return zone;
    }

    private static Zone ofRules(String name) {
        return NamedRules.find(name)
                .map(rules -> new Zone(rules.id(), rules))
                .or(() -> PosixRules.parse(name).map(rules -> new Zone(name.toUpperCase(Locale.ROOT), rules)))
                .orElseThrow(() -> ErrorCode.VALUE_INVALID.error(
                        "time zone \"" + name + "\" not recognized; use a name such as Europe/Oslo"));
    }

    /** As {@link #named}, but a bare offset is read as in a timestamp, where +03 lies to the east. */
    public static Zone asInTimestamp(String name) {
        boolean isOffset = name.matches("[-+\\d].*");
        return isOffset
                ? fixed(-(Long) TextForm.parse(Kind.TIMESTAMPTZ, "1970-01-01 00:00 " + name)
                        / Temporals.MICROS_PER_SECOND)
                : named(name);
    }

    public static Zone of(Interval offset) {
        if (offset.months() != 0 || offset.days() != 0) {
            throw ErrorCode.VALUE_INVALID.error(
                    "interval time zone \"" + offset + "\" must not include months or days");
        }
        return fixed(offset.micros() / Temporals.MICROS_PER_SECOND);
    }

    private static Zone fixed(long secondsEast) {
        String offset = offsetText(secondsEast, false);
        return new Zone(
                "<" + offset + ">" + offsetText(-secondsEast, false),
                new PosixRules(offset, secondsEast, Optional.empty()));
    }

    /** As in +02, +05:30 or +00:53:28. */
    static String offsetText(long secondsEast, boolean withMinutes) {
        long size = Math.abs(secondsEast);
        return (secondsEast < 0 ? "-" : "+")
                + twoDigits(size / 3600)
                + (withMinutes || size % 3600 != 0 ? ":" + twoDigits(size / 60 % 60) : "")
                + (size % 60 != 0 ? ":" + twoDigits(size % 60) : "");
    }

    private static String twoDigits(long number) {
        return (number < 10 ? "0" : "") + number;
    }

    public String name() {
        return name;
    }

    /** Whether its clocks never change. */
    public boolean isFixed() {
        return rules.isFixed();
    }

    /** Whether its clocks always show UTC, whatever it is called. */
    public boolean showsUtc() {
        return rules.isFixed() && rules.secondsEast(0) == 0;
    }

    public long secondsEast(long instant) {
        return rules.secondsEast(seconds(instant));
    }

    public String abbreviation(long instant) {
        return rules.abbreviation(seconds(instant));
    }

    /** What the zone's clocks show at an instant. */
    public long toLocal(long instant) {
        return Timestamps.plusMicros(instant, secondsEast(instant) * Temporals.MICROS_PER_SECOND);
    }

    /** When the clocks show a time. If they skip it or show it twice, the later reading counts. */
    public long toInstant(long local) {
        return Timestamps.plusMicros(local, -secondsEastWhenShowing(local) * Temporals.MICROS_PER_SECOND);
    }

    /** As {@link #toLocal}, for a function that never fails. The result may lie a little outside a timestamp's range. */
    public long toLocalUnchecked(long instant) {
        return shift(instant, secondsEast(instant));
    }

    /** The same for {@link #toInstant}. */
    public long toInstantUnchecked(long local) {
        return shift(local, -secondsEastWhenShowing(local));
    }

    private static long shift(long timestamp, long seconds) {
        long moved = timestamp + seconds * Temporals.MICROS_PER_SECOND;
        return !Temporals.isFinite(timestamp) || (moved < timestamp) != (seconds < 0) ? timestamp : moved;
    }

    private long secondsEastWhenShowing(long local) {
        long shown = seconds(local);
        long before = rules.secondsEast(shown - SECONDS_PER_DAY);
        long after = rules.secondsEast(shown + SECONDS_PER_DAY);
        return before == after || rules.secondsEast(shown - after) == after ? after : before;
    }

    private static long seconds(long micros) {
        return Math.floorDiv(micros, Temporals.MICROS_PER_SECOND);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Zone zone && name.equals(zone.name);
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    /** The name, with the version of the rules. Plan fingerprints hold this text, so it must never change. */
    public String signature() {
        return (name + " " + rules.version()).strip();
    }

    @Override
    public String toString() {
        return signature();
    }
}
