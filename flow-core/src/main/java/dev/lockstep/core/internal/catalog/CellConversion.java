package dev.lockstep.core.internal.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.ArrayValues;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Turns a column's stored values into the same values of a wider type. It knows only the conversions on which all databases
 * agree, so any other change of type takes a snapshot.
 *
 * @param keepsBytes whether no cell changes, so that the column can stay in its slot
 * @param function takes a value that is not null, and throws if the new type lacks it
 */
public record CellConversion(boolean keepsBytes, UnaryOperator<Object> function) {
    private static final CellConversion NONE = new CellConversion(true, UnaryOperator.identity());
    private static final List<Kind> INTEGERS = List.of(Kind.SMALLINT, Kind.INTEGER, Kind.BIGINT);

    /** @param renamedLabels by old label, the new text of each that was renamed */
    static Optional<CellConversion> between(Type from, Type to, Map<String, String> renamedLabels) {
        if (from.kind() == Kind.ARRAY && to.kind() == Kind.ARRAY) {
            return between(from.element(), to.element(), renamedLabels).map(element -> element.ofArrays(to));
        }
        if (from.kind() == Kind.ENUM) {
            return ofLabels(
                    from.labels().stream()
                            .map(label -> renamedLabels.getOrDefault(label, label))
                            .toList(),
                    to);
        }
        if (from.equals(to) || keepsBytes(from, to)) {
            return Optional.of(NONE);
        }
        if (from.kind().isInteger() && to.kind() == Kind.NUMERIC) {
            return rewriting(value -> to.assign(BigDecimal.valueOf((Long) value)));
        }
        boolean gainsDigits =
                from.kind() == Kind.NUMERIC && from.precision() != Type.UNLIMITED && to.scale() > from.scale();
        boolean gainsBlanks = from.kind() == Kind.CHAR && to.precision() != Type.UNLIMITED && isAsPrecise(from, to);
        if (from.kind() == to.kind() && (gainsDigits || gainsBlanks)) {
            return rewriting(to::assign);
        }
        return Optional.empty();
    }

    private static boolean keepsBytes(Type from, Type to) {
        if (from.kind().isInteger() && to.kind().isInteger()) {
            return INTEGERS.indexOf(from.kind()) <= INTEGERS.indexOf(to.kind());
        }
        if (from.kind() != to.kind()) {
            return from.kind() == Kind.REAL && to.kind() == Kind.DOUBLE;
        }
        return switch (from.kind()) {
            case TEXT, TIME, TIMESTAMP, TIMESTAMPTZ -> isAsPrecise(from, to);
            case NUMERIC, INTERVAL ->
                to.precision() == Type.UNLIMITED || (isAsPrecise(from, to) && from.scale() == to.scale());
            default -> false;
        };
    }

    private static boolean isAsPrecise(Type from, Type to) {
        return to.precision() == Type.UNLIMITED
                || (from.precision() != Type.UNLIMITED && from.precision() <= to.precision());
    }

    /** An enum's cell holds the index of its label. */
    private static Optional<CellConversion> ofLabels(List<String> labels, Type to) {
        if (to.kind() == Kind.TEXT) {
            return rewriting(
                    index -> to.assign(labels.get(((Long) index).intValue()).getBytes(UTF_8)));
        }
        if (to.kind() != Kind.ENUM) {
            return Optional.empty();
        }
        int[] indexes = labels.stream().mapToInt(to.labels()::indexOf).toArray();
        if (IntStream.range(0, indexes.length).allMatch(index -> indexes[index] == index)) {
            return Optional.of(NONE);
        }
        return rewriting(value -> {
            int old = ((Long) value).intValue();
            if (indexes[old] < 0) {
                throw ErrorCode.VALUE_INVALID.error("the type " + to + " has no label " + labels.get(old));
            }
            return (long) indexes[old];
        });
    }

    private CellConversion ofArrays(Type to) {
        return keepsBytes
                ? this
                : new CellConversion(false, array -> ArrayValues.map((byte[]) array, to.element(), function));
    }

    private static Optional<CellConversion> rewriting(UnaryOperator<Object> function) {
        return Optional.of(new CellConversion(false, function));
    }
}
