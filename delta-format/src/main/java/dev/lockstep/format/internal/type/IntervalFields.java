package dev.lockstep.format.internal.type;

import java.util.List;
import java.util.Locale;

/** The qualifier of a type such as {@code interval day to hour}. Schemas are stored with their codes, so the order is fixed. */
public enum IntervalFields {
    ALL,
    YEAR,
    MONTH,
    DAY,
    HOUR,
    MINUTE,
    SECOND,
    YEAR_TO_MONTH,
    DAY_TO_HOUR,
    DAY_TO_MINUTE,
    DAY_TO_SECOND,
    HOUR_TO_MINUTE,
    HOUR_TO_SECOND,
    MINUTE_TO_SECOND;

    private static final List<IntervalFields> BY_CODE = List.of(values());

    static IntervalFields ofCode(int code) {
        return BY_CODE.get(code);
    }

    int code() {
        return BY_CODE.indexOf(this);
    }

    public String sql() {
        return this == ALL ? "" : name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    /** Whether it can have fractional digits. */
    public boolean hasSeconds() {
        return finest() == IntervalUnit.SECOND;
    }

    /** The unit of a number that is written without one. */
    IntervalUnit finest() {
        return switch (this) {
            case YEAR -> IntervalUnit.YEAR;
            case MONTH, YEAR_TO_MONTH -> IntervalUnit.MONTH;
            case DAY -> IntervalUnit.DAY;
            case HOUR, DAY_TO_HOUR -> IntervalUnit.HOUR;
            case MINUTE, DAY_TO_MINUTE, HOUR_TO_MINUTE -> IntervalUnit.MINUTE;
            case ALL, SECOND, DAY_TO_SECOND, HOUR_TO_SECOND, MINUTE_TO_SECOND -> IntervalUnit.SECOND;
        };
    }

    /** Drops what is finer than the last field. Coarser parts stay, whatever the first field is. */
    Interval cut(Interval value, int digits) {
        IntervalUnit unit = finest();
        if (unit.months > 0) {
            return new Interval(value.months() / unit.months * unit.months, 0, 0);
        }
        long micros = hasSeconds()
                ? Temporals.roundSpan(value.micros(), digits)
                : unit.days > 0 ? 0 : value.micros() / unit.micros * unit.micros;
        return new Interval(value.months(), value.days(), micros);
    }
}
