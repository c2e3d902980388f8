package dev.lockstep.expressions.internal.calendar;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.type.ArrayValues;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Temporals;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.util.function.Supplier;

/** The text and JSON forms of values in a time zone. Only a timestamptz, or an array of them, differs from {@link TextForm}. */
public final class ZonedText {
    private ZonedText() {}

    public static boolean dependsOnZone(Type type) {
        return type.scalar().kind() == Kind.TIMESTAMPTZ;
    }

    /** @param zone is asked only for a text that names none */
    public static Object parse(Type type, String text, Supplier<Zone> zone) {
        if (!dependsOnZone(type)) {
            return TextForm.parse(type, text);
        } else if (type.kind() == Kind.ARRAY) {
            return ArrayValues.map(
                    (byte[]) TextForm.parse(Type.arrayOf(Type.TEXT), text),
                    type.element(),
                    element -> parse(type.element(), new String((byte[]) element, UTF_8), zone));
        }
        long written = (Long) TextForm.parse(type, text);
        return Temporals.lacksZone(text) ? zone.get().toInstant(written) : written;
    }

    /** The type of {@link #spelled}. */
    public static Type spelledType(Type type) {
        return !dependsOnZone(type) ? type : type.kind() == Kind.ARRAY ? Type.arrayOf(Type.TEXT) : Type.TEXT;
    }

    /** The value with text in place of each instant, which prints the same in any zone. */
    public static Object spelled(Type type, Object value, Zone zone, boolean forJson) {
        if (!dependsOnZone(type)) {
            return value;
        } else if (type.kind() == Kind.ARRAY) {
            return ArrayValues.map(
                    (byte[]) value, Type.TEXT, element -> spelled(type.element(), element, zone, forJson));
        }
        long instant = (Long) value;
        return Temporals.format(
                        Kind.TIMESTAMPTZ,
                        zone.toLocalUnchecked(instant),
                        forJson ? 'T' : ' ',
                        Zone.offsetText(zone.secondsEast(instant), forJson))
                .getBytes(UTF_8);
    }

    public static String format(Type type, Object value, Zone zone) {
        return TextForm.format(spelledType(type), spelled(type, value, zone, false));
    }

    public static String print(Type type, Object value, Zone zone) {
        return TextForm.print(spelledType(type), spelled(type, value, zone, false));
    }
}
