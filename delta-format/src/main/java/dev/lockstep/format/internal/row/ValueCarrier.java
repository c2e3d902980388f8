package dev.lockstep.format.internal.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.ArrayValues;
import dev.lockstep.format.internal.type.Jsonb;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds, for a value of one type, the value of another for which {@code to_jsonb} gives the same. It is no cast, and never
 * rounds. Stored deltas leave out the rows that it carries, so its answers must be the same in every release.
 *
 * @param isTyped whether the two must also be equal as Java values and as Arrow values
 */
record ValueCarrier(Type from, Type to, boolean isTyped, boolean keepsBytes) {
    /** The answer for a value that the other type does not have. */
    static final Object LOST = new Object();

    private static final Set<Kind> JAVA_STRINGS =
            EnumSet.of(Kind.TEXT, Kind.CHAR, Kind.INTERVAL, Kind.JSON, Kind.JSONB, Kind.ENUM, Kind.OTHER);

    static ValueCarrier of(Type from, Type to, boolean isTyped) {
        return new ValueCarrier(from, to, isTyped, encodesAlike(from, to) && (!isTyped || isSameClass(from, to)));
    }

    /** Whether both Java and Arrow have the values of the two types in the same class. */
    static boolean isSameClass(Type from, Type to) {
        return from.kind() == to.kind()
                && from.scalar().kind() == to.scalar().kind()
                && from.scalar().isDecimal128() == to.scalar().isDecimal128();
    }

    /** Whether the same bytes mean the same value in both types, and sort in the same place. */
    static boolean encodesAlike(Type from, Type to) {
        if (from.kind() != to.kind()) {
            return from.kind().isInteger() && to.kind().isInteger();
        } else if (from.kind() == Kind.ARRAY) {
            return encodesAlike(from.element(), to.element());
        }
        List<String> labels = to.labels();
        return from.labels()
                .equals(labels.subList(0, Math.min(labels.size(), from.labels().size())));
    }

    /** Gives {@link #LOST} if there is no such value. JSON's null becomes SQL's in a type that is not JSON. */
    @Nullable
    Object carry(@Nullable Object value) {
        if (value == null || keepsBytes) {
            return value;
        } else if (from.kind() == Kind.ARRAY && to.kind() == Kind.ARRAY) {
            return carryElements(ArrayValues.elements((byte[]) value), from.element());
        } else if (from.kind() == Kind.ENUM && to.kind() == Kind.ENUM) {
            long index = to.labels().indexOf(TextForm.format(from, value));
            return index < 0 ? LOST : (Object) index;
        } else if (isTyped && !(JAVA_STRINGS.contains(from.kind()) && JAVA_STRINGS.contains(to.kind()))) {
            return LOST;
        }
        try {
            Object carried = fromJsonb(Jsonb.of(from, value));
            return isTyped && !hasSameText(value, carried) ? LOST : carried;
        } catch (LockstepException notOfThatType) {
            return LOST;
        }
    }

    private boolean hasSameText(Object value, @Nullable Object carried) {
        return carried != null
                && carried != LOST
                && TextForm.format(from, value).equals(TextForm.format(to, carried));
    }

    private Object carryElements(List<? extends @Nullable Object> elements, Type element) {
        ValueCarrier carrier = of(element, to.element(), isTyped);
        List<@Nullable Object> carried =
                elements.stream().<@Nullable Object>map(carrier::carry).toList();
        return carried.contains(LOST) ? LOST : ArrayValues.of(to.element(), carried);
    }

    private @Nullable Object fromJsonb(byte[] json) {
        if (to.kind() == Kind.JSON || to.kind() == Kind.JSONB) {
            return json;
        }
        byte[] text = Jsonb.text(json);
        if (text == null) {
            return null;
        } else if (to.kind() == Kind.ARRAY) {
            return Jsonb.shape(json) == Jsonb.Shape.ARRAY ? carryElements(Jsonb.elements(json), Type.JSONB) : LOST;
        }
        Object parsed = TextForm.parse(to.plain(), new String(text, UTF_8));
        return Arrays.equals(Jsonb.of(to, parsed), json) ? parsed : LOST;
    }
}
