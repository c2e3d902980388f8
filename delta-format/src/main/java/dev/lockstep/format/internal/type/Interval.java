package dev.lockstep.format.internal.type;

import java.nio.ByteBuffer;
import java.util.StringJoiner;

/** A span of time. Its three parts stay apart, but in comparisons a month is 30 days and a day 24 hours. */
public record Interval(int months, int days, long micros) {
    public static final int DAYS_PER_MONTH = 30;
    private static final int BYTES = 16;

    /** Reads a stored value. */
    public static Interval of(byte[] value) {
        ByteBuffer bytes = ByteBuffer.wrap(value);
        return new Interval(bytes.getInt(), bytes.getInt(), bytes.getLong());
    }

    /** The value as rows and blocks hold it. */
    public byte[] bytes() {
        return ByteBuffer.allocate(BYTES)
                .putInt(months)
                .putInt(days)
                .putLong(micros)
                .array();
    }

    /** The length in whole days, rounded down. Intervals compare by this, and then by {@link #microsOfLastDay}. */
    public long wholeDays() {
        return (long) months * DAYS_PER_MONTH + days + Math.floorDiv(micros, Temporals.MICROS_PER_DAY);
    }

    public long microsOfLastDay() {
        return Math.floorMod(micros, Temporals.MICROS_PER_DAY);
    }

    /** In PostgreSQL's default style, as in {@code 1 year 2 mons -3 days +04:05:06.7}. */
    @Override
    public String toString() {
        StringJoiner parts = new StringJoiner(" ");
        int[] counts = {months / 12, months % 12, days};
        String[] units = {" year", " mon", " day"};
        boolean afterNegative = false;
        for (int i = 0; i < counts.length; i++) {
            if (counts[i] != 0) {
                parts.add((afterNegative && counts[i] > 0 ? "+" : "")
                        + counts[i]
                        + units[i]
                        + (counts[i] == 1 ? "" : "s"));
                afterNegative = counts[i] < 0;
            }
        }
        if (micros != 0 || parts.length() == 0) {
            parts.add((micros < 0 ? "-" : afterNegative ? "+" : "") + Temporals.formatTime(micros));
        }
        return parts.toString();
    }
}
