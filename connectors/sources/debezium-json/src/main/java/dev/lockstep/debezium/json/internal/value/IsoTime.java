package dev.lockstep.debezium.json.internal.value;

import dev.lockstep.debezium.json.internal.scan.ByteSpan;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.IsoDateTime;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Temporals;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.util.Map;

/** Dates and timestamps that come as text. Debezium's own forms are read here, and others as PostgreSQL reads them. */
public final class IsoTime {

    /** What {@code time.precision.mode=isostring} makes of the infinite dates and timestamps. */
    private static final Map<String, Long> INFINITIES = Map.of(
            "+5877611-06-21Z", Temporals.INFINITY,
            "-5877611-06-22Z", Temporals.MINUS_INFINITY,
            "+292278994-08-16T23:00:00Z", Temporals.INFINITY,
            "-292275055-05-16T23:00:00Z", Temporals.MINUS_INFINITY);

    private IsoTime() {}

    /** Debezium's form is {@code [+-]yyyy-mm-dd[Thh:mm:ss[.ffffff]][Z]}. */
    public static long parse(ByteSpan text, Type type) {
        Long infinity = text.isDigitAt(0) ? null : INFINITIES.get(text.toString());
        if (infinity != null) {
            return infinity;
        }
        byte[] bytes = text.array();
        int end = text.length() > 0 && bytes[text.end() - 1] == 'Z' ? text.end() - 1 : text.end();
        int dateEnd = text.start();
        while (dateEnd < end && bytes[dateEnd] != 'T') {
            dateEnd++;
        }
        long day = IsoDateTime.day(bytes, text.start(), dateEnd);
        long time = dateEnd == end ? 0 : IsoDateTime.timeOfDay(bytes, dateEnd + 1, end);
        if (day == IsoDateTime.NO_MATCH || time == IsoDateTime.NO_MATCH) {
            return parseUnusual(text.toString(), type);
        }
        return type.kind() == Kind.DATE
                ? Temporals.checkDate(day)
                : EpochTime.timestamp(Temporals.midnight(day) + time, type);
    }

    private static long parseUnusual(String text, Type type) {
        Object value = TextForm.parse(type.kind(), text);
        if (type.kind() == Kind.TIMESTAMP && !value.equals(TextForm.parse(Kind.TIMESTAMPTZ, text))) {
            throw ErrorCode.VALUE_INVALID.error(
                    '"' + text + "\" has an offset from UTC, which " + type + " would drop; declare it timestamptz");
        }
        return (Long) type.fit(value);
    }
}
