package dev.lockstep.debezium.json.internal.value;

import dev.lockstep.debezium.json.internal.scan.JsonFields;
import dev.lockstep.debezium.json.internal.scan.JsonValue;
import dev.lockstep.format.internal.type.Interval;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Temporals;
import dev.lockstep.format.internal.type.Type;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;

/** A date, a time, a timestamp or an interval that comes in its parts, as under {@code time.precision.mode=structured}. */
final class StructuredTime {
    private final JsonFields parts;

    private StructuredTime(JsonFields parts) {
        this.parts = parts;
    }

    static Object decode(JsonValue value, Type type) {
        try {
            return new StructuredTime(value.members()).as(type);
        } catch (DateTimeException | ArithmeticException | NumberFormatException e) {
            throw value.notOfType(type);
        }
    }

    private Object as(Type type) {
        Kind kind = type.kind();
        if (kind == Kind.INTERVAL) {
            return type.fit(interval().bytes());
        } else if (kind == Kind.TIME) {
            require(!has("year") && !has("offsetSeconds"));
            return type.fit(timeOfDay());
        }
        JsonValue special = parts.find("specialValue");
        if (special != null && special.isString()) {
            return switch (special.string().toString()) {
                case "POSITIVE_INFINITY" -> Temporals.INFINITY;
                case "NEGATIVE_INFINITY" -> Temporals.MINUS_INFINITY;
                default -> throw new DateTimeException("no such special value");
            };
        }
        long day = LocalDate.of(part("year"), part("month"), part("day")).toEpochDay();
        if (kind == Kind.DATE) {
            require(!has("hour"));
            return Temporals.checkDate(day);
        }
        long offset = has("offsetSeconds") ? part("offsetSeconds") * Temporals.MICROS_PER_SECOND : 0;
        require(offset == 0 || kind == Kind.TIMESTAMPTZ);
        return EpochTime.timestamp(Math.addExact(Temporals.midnight(day), timeOfDay() - offset), type);
    }

    private long timeOfDay() {
        return LocalTime.of(part("hour"), part("minute"), part("second")).toSecondOfDay() * Temporals.MICROS_PER_SECOND
                + fraction();
    }

    private Interval interval() {
        long seconds = part("hours") * 3600L + part("minutes") * 60L + part("seconds");
        return new Interval(
                Math.toIntExact(part("years") * 12L + part("months")),
                part("days"),
                Math.addExact(Math.multiplyExact(seconds, Temporals.MICROS_PER_SECOND), fraction()));
    }

    private long fraction() {
        int nanos = part("nanos");
        require(Math.abs((long) nanos) < 1_000_000_000);
        return (nanos + Integer.signum(nanos) * 500L) / 1000;
    }

    private boolean has(String name) {
        return parts.find(name) != null;
    }

    private int part(String name) {
        JsonValue part = parts.find(name);
        return Integer.parseInt(part == null ? "" : part.raw().toString());
    }

    private static void require(boolean isOfType) {
        if (!isOfType) {
            throw new DateTimeException("the parts are those of another type");
        }
    }
}
