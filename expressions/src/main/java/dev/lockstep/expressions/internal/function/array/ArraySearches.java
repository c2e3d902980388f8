package dev.lockstep.expressions.internal.function.array;

import static dev.lockstep.expressions.internal.Signature.define;
import static dev.lockstep.expressions.internal.ValueType.ANYARRAY;
import static dev.lockstep.expressions.internal.ValueType.ANYCOMPATIBLE;
import static dev.lockstep.expressions.internal.ValueType.ANYCOMPATIBLEARRAY;
import static dev.lockstep.expressions.internal.ValueType.BOOLEAN;
import static dev.lockstep.expressions.internal.ValueType.INTEGER;

import dev.lockstep.expressions.internal.Arguments;
import dev.lockstep.expressions.internal.CallLocale;
import dev.lockstep.expressions.internal.FunctionErrors;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.ValueType;
import dev.lockstep.format.internal.row.KeyWriter;
import dev.lockstep.format.internal.type.ArrayValues;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The functions that compare an array's elements. They go by keys, so 2.5 finds 2.50. */
public final class ArraySearches {
    private ArraySearches() {}

    public static List<Overload> all() {
        Stream<Overload> operators = Stream.of(
                define("@>", ANYARRAY, ANYARRAY)
                        .returns(BOOLEAN, in -> lookUp(in, 1, 0).allMatch(found -> found)),
                define("<@", ANYARRAY, ANYARRAY)
                        .returns(BOOLEAN, in -> lookUp(in, 0, 1).allMatch(found -> found)),
                define("&&", ANYARRAY, ANYARRAY)
                        .returns(BOOLEAN, in -> lookUp(in, 0, 1).anyMatch(found -> found)));
        Stream<Overload> functions = Stream.of(
                define("array_position", ANYCOMPATIBLEARRAY, ANYCOMPATIBLE)
                        .returns(
                                INTEGER.orNull(),
                                in -> places(in)
                                        .flatMap(places -> places.stream().findFirst())),
                define("array_positions", ANYCOMPATIBLEARRAY, ANYCOMPATIBLE)
                        .returns(
                                ValueType.arrayOf(Kind.INTEGER).orNull(),
                                in -> places(in)
                                        .map(places -> places.stream()
                                                .map(Integer::longValue)
                                                .toList())),
                define("array_remove", ANYCOMPATIBLEARRAY, ANYCOMPATIBLE)
                        .returns(ANYCOMPATIBLEARRAY.orNull(), in -> places(in).map(places -> remove(in, places))),
                define("array_replace", ANYCOMPATIBLEARRAY, ANYCOMPATIBLE, ANYCOMPATIBLE)
                        .returns(ANYCOMPATIBLEARRAY.orNull(), in -> places(in).map(places -> replace(in, places))));
        List<Overload> all = new ArrayList<>();
        Stream.concat(operators, functions.map(Overload::seeingNulls))
                .forEach(function -> all.add(
                        function.totalIf(operands -> operands.get(0).type().isOrdered())));
        all.add(define("array_position", ANYCOMPATIBLEARRAY, ANYCOMPATIBLE, INTEGER)
                .returns(INTEGER.orNull(), ArraySearches::placeFrom)
                .seeingNulls());
        return all.stream()
                .map(search -> search.needing(CallLocale.Need.EXACTNESS))
                .toList();
    }

    /** For each element of one array, whether another has it. A null is never found. */
    private static Stream<Boolean> lookUp(Arguments in, int wanted, int offered) {
        Type type = comparedType(in);
        Set<ByteBuffer> keys = new HashSet<>();
        in.elements(offered).forEach(element -> keys.add(key(type, element)));
        return in.elements(wanted).stream().map(element -> element != null && keys.contains(key(type, element)));
    }

    /** Where the second argument is in the first, from 1, unless that is null. Here a null finds the nulls. */
    private static Optional<List<Integer>> places(Arguments in) {
        if (in.isNull(0)) {
            return Optional.empty();
        }
        Type type = comparedType(in);
        ByteBuffer wanted = key(type, in.valueOrNull(1));
        List<@Nullable Object> elements = in.elements(0);
        return Optional.of(IntStream.rangeClosed(1, elements.size())
                .filter(place -> key(type, elements.get(place - 1)).equals(wanted))
                .boxed()
                .toList());
    }

    private static Optional<Integer> placeFrom(Arguments in) {
        boolean searches = !in.isNull(0)
                && !in.elements(0).isEmpty()
                && (!in.isNull(1) || in.elements(0).contains(null));
        if (searches && in.isNull(2)) {
            throw FunctionErrors.invalid("the initial position must not be null");
        }
        return places(in)
                .flatMap(places ->
                        places.stream().filter(place -> place >= in.integer(2)).findFirst());
    }

    private static byte[] remove(Arguments in, List<Integer> places) {
        Set<Integer> removed = Set.copyOf(places);
        List<@Nullable Object> elements = in.elements(0);
        return ArrayValues.of(
                in.type(1),
                IntStream.range(0, elements.size())
                        .filter(index -> !removed.contains(index + 1))
                        .mapToObj(elements::get)
                        .toList());
    }

    private static byte[] replace(Arguments in, List<Integer> places) {
        List<@Nullable Object> elements = in.elements(0);
        places.forEach(place -> elements.set(place - 1, in.valueOrNull(2)));
        return ArrayValues.of(in.type(1), elements);
    }

    private static Type comparedType(Arguments in) {
        Type type = in.type(0).element();
        if (!type.isOrdered()) {
            throw FunctionErrors.invalid("values of type " + type + " cannot be compared");
        }
        return type;
    }

    private static ByteBuffer key(Type type, @Nullable Object value) {
        KeyWriter key = new KeyWriter();
        if (value != null) {
            key.putValue(type.layout(), value);
        }
        return ByteBuffer.wrap(key.finish());
    }
}
