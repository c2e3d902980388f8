package dev.lockstep.format.internal.type;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Pairs Java's names with SQL's. An equal name always wins over one that is only spelt in the other's style. */
public final class JavaNames {
    private JavaNames() {}

    /** The indexes of the columns that a record's component may stand for: {@code orderCount} finds {@code order_count}. */
    public static List<Integer> columnsFor(String component, List<String> columns) {
        return matches(component, columns, name -> name.replace("_", ""));
    }

    /** The one candidate that stands for an enum's label or constant, in either direction: {@code in transit} is IN_TRANSIT. */
    public static Optional<String> label(String name, List<String> candidates) {
        // The blanks at the end are the padding of a char(n).
        List<Integer> found = matches(
                name,
                candidates,
                label -> label.stripTrailing().replace(' ', '_').replace('-', '_'));
        return found.size() == 1 ? Optional.of(candidates.get(found.get(0))) : Optional.empty();
    }

    private static List<Integer> matches(String name, List<String> candidates, UnaryOperator<String> withoutStyle) {
        UnaryOperator<String> form = candidates.contains(name)
                ? UnaryOperator.identity()
                : text -> withoutStyle.apply(text).toUpperCase(Locale.ROOT);
        String wanted = form.apply(name);
        return IntStream.range(0, candidates.size())
                .filter(index -> form.apply(candidates.get(index)).equals(wanted))
                .boxed()
                .toList();
    }
}
