package dev.lockstep.format.internal.type;

import dev.lockstep.format.error.LockstepException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads an interval in any style that PostgreSQL prints: its own, the verbose one, the SQL standard's and ISO 8601's. */
final class IntervalParser {
    private static final Pattern FIELD =
            Pattern.compile("\\G[\\s\\p{Punct}&&[^.+-]]*+([a-z]++|[+-]\\s*+\\d[\\d:.-]*+|[\\d.][\\d:./-]*+|\\z)");
    private static final Pattern NUMBER = Pattern.compile("([+-]?\\d*+)(?:(\\.\\d*+)|-(\\d++))?");
    private static final Pattern CLOCK = Pattern.compile("([+-]?)(\\d++):(\\d*+)(?::(\\d*+))?(\\.\\d*+)?");
    private static final Pattern ISO = Pattern.compile("P(?=.)(?:#Y)?(?:#M)?(?:#W)?(?:#D)?(?:T(?:#H)?(?:#M)?(?:#S)?)?"
            .replace("#", "(-?(?:\\d++\\.?\\d*+|\\.\\d++))"));
    private static final Pattern ISO_ALTERNATIVE =
            Pattern.compile("P(\\d++)-(\\d++)-()(\\d++)(?:T(\\d++):(\\d++):(\\d++\\.?\\d*+))?");
    private static final List<IntervalUnit> ISO_UNITS = List.of(
            IntervalUnit.YEAR,
            IntervalUnit.MONTH,
            IntervalUnit.WEEK,
            IntervalUnit.DAY,
            IntervalUnit.HOUR,
            IntervalUnit.MINUTE,
            IntervalUnit.SECOND);

    private final String text;
    private final IntervalFields fields;
    private final Set<IntervalUnit> given = EnumSet.noneOf(IntervalUnit.class);
    private long months;
    private long days;
    private long micros;

    private IntervalParser(String text, IntervalFields fields) {
        this.text = text;
        this.fields = fields;
    }

    /** The fields decide what a bare number means, and whether 1:30 is hours and minutes. */
    static Interval parse(String text, IntervalFields fields) {
        try {
            IntervalParser parser = new IntervalParser(text, fields);
            if (text.startsWith("P")) {
                parser.readIso();
            } else {
                parser.readFields();
            }
            return new Interval(Math.toIntExact(parser.months), Math.toIntExact(parser.days), parser.micros);
        } catch (ArithmeticException | NumberFormatException e) {
            throw Kind.INTERVAL.outOfRange();
        }
    }

    private void readIso() {
        Matcher iso = ISO.matcher(text);
        if (!iso.matches() && !iso.usePattern(ISO_ALTERNATIVE).matches()) {
            throw invalid();
        }
        for (int i = 0; i < ISO_UNITS.size(); i++) {
            String number = iso.group(i + 1);
            if (number != null && !number.isEmpty()) {
                double value = Double.parseDouble(number);
                if (Math.abs(value) > 1e15) {
                    throw Kind.INTERVAL.outOfRange();
                }
                add((long) value, value - (double) (long) value, ISO_UNITS.get(i));
            }
        }
    }

    /** Goes backwards, so that each unit is known before its number. */
    private void readFields() {
        IntervalUnit unit = fields.finest();
        boolean ago = false;
        for (String field : fieldsLastFirst()) {
            if (field.equals("ago")) {
                ago = true;
                unit = null;
            } else if (Character.isLetter(field.charAt(0))) {
                unit = IntervalUnit.spelled(field).orElseThrow(this::invalid);
            } else if (field.indexOf(':') >= 0) {
                readClock(field);
                unit = IntervalUnit.DAY;
            } else {
                unit = readNumber(field, unit);
            }
        }
        if (given.isEmpty()) {
            throw invalid();
        }
        if (ago) {
            months = -months;
            days = -days;
            micros = Math.negateExact(micros);
        }
    }

    private Deque<String> fieldsLastFirst() {
        Deque<String> found = new ArrayDeque<>();
        for (Matcher field = FIELD.matcher(text.toLowerCase(Locale.ROOT)); field.find(); ) {
            if (field.group(1).isEmpty()) {
                return found;
            }
            found.push(field.group(1).replaceAll("\\s", ""));
        }
        throw invalid();
    }

    /** Gives the unit of a bare number before this one. */
    private IntervalUnit readNumber(String field, @Nullable IntervalUnit unit) {
        Matcher number = NUMBER.matcher(field);
        if (!number.matches()) {
            throw invalid();
        }
        int sign = field.startsWith("-") ? -1 : 1;
        long whole = whole(number.group(1));
        if (number.group(3) != null) {
            long monthOfYear = whole(number.group(3));
            if (monthOfYear > 11) {
                throw Kind.INTERVAL.outOfRange();
            }
            add(Math.addExact(Math.multiplyExact(whole, 12), sign * monthOfYear), 0, IntervalUnit.MONTH);
            return IntervalUnit.MONTH;
        }
        if (unit == null) {
            throw invalid();
        }
        add(whole, sign * fraction(number.group(2)), unit);
        return unit == IntervalUnit.HOUR ? IntervalUnit.DAY : unit;
    }

    private void readClock(String field) {
        Matcher clock = CLOCK.matcher(field);
        if (!clock.matches()) {
            throw invalid();
        }
        boolean noHours =
                clock.group(4) == null && (clock.group(5) != null || fields == IntervalFields.MINUTE_TO_SECOND);
        long hours = noHours ? 0 : whole(clock.group(2));
        long minutes = whole(clock.group(noHours ? 2 : 3));
        long seconds = whole(clock.group(noHours ? 3 : 4));
        if (minutes > 59 || seconds > 60) {
            throw Kind.INTERVAL.outOfRange();
        }
        EnumSet.range(IntervalUnit.MICROSECOND, IntervalUnit.HOUR).forEach(this::claim);
        int sign = clock.group(1).equals("-") ? -1 : 1;
        long withinHour = (minutes * 60 + seconds) * Temporals.MICROS_PER_SECOND
                + (long) Math.rint(fraction(clock.group(5)) * Temporals.MICROS_PER_SECOND);
        micros = Math.addExact(Math.multiplyExact(sign * hours, IntervalUnit.HOUR.micros), sign * withinHour);
    }

    /** A fraction of a year is rounded to months. That of anything shorter spills into days and microseconds. */
    private void add(long whole, double fraction, IntervalUnit unit) {
        claim(unit);
        if (unit == IntervalUnit.SECOND && fraction != 0) {
            claim(IntervalUnit.MILLISECOND);
            claim(IntervalUnit.MICROSECOND);
        }
        months = Math.addExact(months, Math.multiplyExact(whole, unit.months));
        days = Math.addExact(days, Math.multiplyExact(whole, unit.days));
        micros = Math.addExact(micros, Math.multiplyExact(whole, unit.micros));
        if (unit.months > 1) {
            int years = unit.months / 12;
            months += (long) Math.rint(fraction * years * 12);
        } else if (unit.micros > 0) {
            addMicros(fraction * (double) unit.micros);
        } else {
            double moreDays = fraction * (unit.months * Interval.DAYS_PER_MONTH + unit.days);
            days += (long) moreDays;
            addMicros(moreDays % 1 * (double) Temporals.MICROS_PER_DAY);
        }
    }

    private void addMicros(double more) {
        double rest = more % 1;
        micros = Math.addExact(micros, (long) more + (rest > 0.5 ? 1 : rest < -0.5 ? -1 : 0));
    }

    private void claim(IntervalUnit unit) {
        if (!given.add(unit)) {
            throw invalid();
        }
    }

    private static long whole(@Nullable String digits) {
        return digits == null || digits.isEmpty() ? 0 : Long.parseLong(digits);
    }

    private static double fraction(@Nullable String fromPoint) {
        return fromPoint == null ? 0 : Double.parseDouble("0" + fromPoint);
    }

    private LockstepException invalid() {
        return Kind.INTERVAL.invalidInput(text);
    }
}
