package dev.lockstep.plan.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Builds the immutable lists of columns, types and expressions that plans are made of. */
public final class Lists {
    private Lists() {}

    public static <T> List<T> concat(List<? extends T> first, List<? extends T> second) {
        return Stream.<T>concat(first.stream(), second.stream()).toList();
    }

    public static <T> List<T> plus(List<? extends T> first, T last) {
        return concat(first, List.of(last));
    }

    public static <T, R> List<R> map(List<T> items, Function<? super T, ? extends R> change) {
        List<R> changed = new ArrayList<>(items.size());
        for (T item : items) {
            changed.add(change.apply(item));
        }
        return List.copyOf(changed);
    }

    public static <T> List<T> pick(List<T> all, List<Integer> indexes) {
        return map(indexes, all::get);
    }

    public static List<Integer> renumber(List<Integer> columns, IntUnaryOperator newIndex) {
        return map(columns, newIndex::applyAsInt);
    }

    /** The numbers from {@code from} up to but without {@code to}. */
    public static List<Integer> range(int from, int to) {
        return IntStream.range(from, to).boxed().toList();
    }

    /** The index of an item, which is added if it is new. */
    public static <T> int indexIn(List<T> items, T item) {
        int index = items.indexOf(item);
        if (index < 0) {
            items.add(item);
        }
        return index < 0 ? items.size() - 1 : index;
    }
}
