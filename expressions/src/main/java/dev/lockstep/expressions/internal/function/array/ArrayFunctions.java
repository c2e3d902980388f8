package dev.lockstep.expressions.internal.function.array;

import static dev.lockstep.expressions.internal.Signature.define;
import static dev.lockstep.expressions.internal.ValueType.ANYARRAY;
import static dev.lockstep.expressions.internal.ValueType.ANYCOMPATIBLE;
import static dev.lockstep.expressions.internal.ValueType.ANYCOMPATIBLEARRAY;
import static dev.lockstep.expressions.internal.ValueType.ANYELEMENT;
import static dev.lockstep.expressions.internal.ValueType.INTEGER;
import static dev.lockstep.expressions.internal.ValueType.TEXT;
import static dev.lockstep.expressions.internal.ValueType.TEXT_ARRAY;

import dev.lockstep.expressions.internal.Arguments;
import dev.lockstep.expressions.internal.FunctionErrors;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.calendar.ZonedText;
import dev.lockstep.format.internal.type.ArrayValues;
import dev.lockstep.format.internal.type.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds, measures and cuts arrays, and converts them from and to delimited text. */
public final class ArrayFunctions {
    private ArrayFunctions() {}

    public static List<Overload> all() {
        Overload append = define("array_append", ANYCOMPATIBLEARRAY, ANYCOMPATIBLE)
                .returns(ANYCOMPATIBLEARRAY, in -> joined(in.type(1), elementsOrNone(in, 0), single(in, 1)))
                .seeingNulls()
                .total();
        Overload prepend = define("array_prepend", ANYCOMPATIBLE, ANYCOMPATIBLEARRAY)
                .returns(ANYCOMPATIBLEARRAY, in -> joined(in.type(0), single(in, 0), elementsOrNone(in, 1)))
                .seeingNulls()
                .total();
        Overload concatenate = define("array_cat", ANYCOMPATIBLEARRAY, ANYCOMPATIBLEARRAY)
                .returns(ANYCOMPATIBLEARRAY.orNull(), ArrayFunctions::concatenate)
                .seeingNulls()
                .total();
        return List.of(
                define("ARRAY", ANYCOMPATIBLE)
                        .variadic()
                        .returns(ANYCOMPATIBLEARRAY, ArrayFunctions::construct)
                        .seeingNulls()
                        .total(),
                define("[]", ANYARRAY, INTEGER)
                        .returns(ANYELEMENT.orNull(), ArrayFunctions::element)
                        .total(),
                define("[]", ANYARRAY, INTEGER, INTEGER)
                        .returns(ANYARRAY, in -> slice(in, in.integer(1), in.integer(2)))
                        .total(),
                define("trim_array", ANYARRAY, INTEGER).returns(ANYARRAY, ArrayFunctions::trim),
                append,
                append.named("||"),
                prepend,
                prepend.named("||"),
                concatenate,
                concatenate.named("||"),
                define("cardinality", ANYARRAY)
                        .returns(INTEGER, in -> in.elements(0).size())
                        .total(),
                define("array_length", ANYARRAY, INTEGER)
                        .returns(INTEGER.orNull(), ArrayFunctions::length)
                        .total(),
                define("array_upper", ANYARRAY, INTEGER)
                        .returns(INTEGER.orNull(), ArrayFunctions::length)
                        .total(),
                define("array_lower", ANYARRAY, INTEGER)
                        .returns(INTEGER.orNull(), in -> length(in).map(length -> 1))
                        .total(),
                define("array_ndims", ANYARRAY)
                        .returns(INTEGER.orNull(), in -> length(in).map(length -> 1))
                        .total(),
                define("array_dims", ANYARRAY)
                        .returns(TEXT.orNull(), in -> length(in).map(length -> "[1:" + length + "]"))
                        .total(),
                define("array_to_string", ANYARRAY, TEXT)
                        .returns(TEXT, ArrayFunctions::join)
                        .printing()
                        .total(),
                define("array_to_string", ANYARRAY, TEXT, TEXT)
                        .returns(
                                TEXT.orNull(),
                                in -> in.isNull(0) || in.isNull(1) ? Optional.empty() : Optional.of(join(in)))
                        .printing()
                        .seeingNulls()
                        .total(),
                define("string_to_array", TEXT, TEXT)
                        .returns(TEXT_ARRAY.orNull(), ArrayFunctions::split)
                        .seeingNulls()
                        .total(),
                define("string_to_array", TEXT, TEXT, TEXT)
                        .returns(TEXT_ARRAY.orNull(), ArrayFunctions::split)
                        .seeingNulls()
                        .total());
    }

    private static byte[] construct(Arguments in) {
        return ArrayValues.of(
                in.type(0),
                IntStream.range(0, in.count()).mapToObj(in::valueOrNull).toList());
    }

    private static Optional<Object> element(Arguments in) {
        List<@Nullable Object> elements = in.elements(0);
        int index = in.integer(1);
        return Optional.ofNullable(index >= 1 && index <= elements.size() ? elements.get(index - 1) : null);
    }

    private static byte[] slice(Arguments in, int first, int last) {
        List<@Nullable Object> elements = in.elements(0);
        int from = Math.max(first, 1) - 1;
        int to = Math.min(last, elements.size());
        return ArrayValues.of(in.type(0).element(), from < to ? elements.subList(from, to) : List.of());
    }

    private static byte[] trim(Arguments in) {
        int length = in.elements(0).size();
        if (in.integer(1) < 0 || in.integer(1) > length) {
            throw FunctionErrors.invalid("the number of elements to trim must be between 0 and " + length);
        }
        return slice(in, 1, length - in.integer(1));
    }

    private static Optional<byte[]> concatenate(Arguments in) {
        return in.isNull(0) && in.isNull(1)
                ? Optional.empty()
                : Optional.of(joined(in.type(0).element(), elementsOrNone(in, 0), elementsOrNone(in, 1)));
    }

    private static byte[] joined(Type element, List<@Nullable Object> first, List<@Nullable Object> second) {
        List<@Nullable Object> both = new ArrayList<>(first);
        both.addAll(second);
        return ArrayValues.of(element, both);
    }

    private static List<@Nullable Object> elementsOrNone(Arguments in, int index) {
        return in.isNull(index) ? List.of() : in.elements(index);
    }

    private static List<@Nullable Object> single(Arguments in, int index) {
        return Collections.singletonList(in.valueOrNull(index));
    }

    /** That of the dimension which a second argument names. An empty array has no dimension. */
    private static Optional<Integer> length(Arguments in) {
        return Optional.of(in.elements(0).size())
                .filter(length -> length > 0 && (in.count() == 1 || in.integer(1) == 1));
    }

    private static String join(Arguments in) {
        StringJoiner text = new StringJoiner(in.text(1));
        for (Object element : in.elements(0)) {
            if (element != null) {
                text.add(ZonedText.print(in.type(0).element(), element, in.zoneOf(0)));
            } else if (hasTextForNull(in)) {
                text.add(in.text(2));
            }
        }
        return text.toString();
    }

    /** A null delimiter parts each character from the next, and an empty one parts nothing. */
    private static Optional<List<@Nullable String>> split(Arguments in) {
        if (in.isNull(0)) {
            return Optional.empty();
        }
        String text = in.text(0);
        List<@Nullable String> parts = new ArrayList<>();
        if (in.isNull(1) || text.isEmpty()) {
            text.codePoints().forEach(point -> parts.add(Character.toString(point)));
        } else {
            String delimiter = in.text(1);
            int start = 0;
            for (int end = text.indexOf(delimiter);
                    end >= 0 && !delimiter.isEmpty();
                    end = text.indexOf(delimiter, start)) {
                parts.add(text.substring(start, end));
                start = end + delimiter.length();
            }
            parts.add(text.substring(start));
        }
        if (hasTextForNull(in)) {
            Collections.replaceAll(parts, in.text(2), null);
        }
        return Optional.of(parts);
    }

    private static boolean hasTextForNull(Arguments in) {
        return in.count() > 2 && !in.isNull(2);
    }
}
