package dev.lockstep.sql.internal.key;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Picks a view's key by a fixed rule. A result of at most one row has the empty key. Otherwise it takes the result
 * columns of each candidate key, in written order. It then drops each candidate that the others determine, trying the
 * last one first.
 */
final class KeyChoice {
    private final RowFacts facts;
    private final Dependencies dependencies;
    private final Set<Variable> constants;
    private final Map<Variable, Set<Variable>> closures = new HashMap<>();

    private KeyChoice(RowFacts facts) {
        this.facts = facts;
        this.dependencies = facts.dependencies();
        this.constants = dependencies.closure(List.of());
    }

    static Optional<List<Integer>> of(RowFacts facts) {
        return new KeyChoice(facts).choose();
    }

    private Optional<List<Integer>> choose() {
        List<List<Integer>> parts = new ArrayList<>();
        for (List<Variable> candidate : facts.candidates()) {
            parts.add(candidate.stream()
                    .flatMapToInt(variable -> columnFor(variable).stream())
                    .boxed()
                    .toList());
        }
        if (!isKey(parts)) {
            return Optional.empty();
        }
        for (int i = parts.size() - 1; i >= 0; i--) {
            List<Integer> part = parts.remove(i);
            if (!isKey(parts)) {
                parts.add(i, part);
            }
        }
        return Optional.of(parts.stream().flatMap(List::stream).distinct().toList());
    }

    /** The first column that is the variable, or else the first that stands in for it: equal by a join, or a cast. */
    private OptionalInt columnFor(Variable variable) {
        OptionalInt same =
                columns().filter(column -> facts.value(column).equals(variable)).findFirst();
        if (same.isPresent() || constants.contains(variable)) {
            return same;
        }
        return columns()
                .filter(column -> closures.computeIfAbsent(
                                facts.value(column), value -> dependencies.closure(List.of(value)))
                        .contains(variable))
                .findFirst();
    }

    private IntStream columns() {
        return IntStream.range(0, facts.cells().size());
    }

    private boolean isKey(List<List<Integer>> parts) {
        return dependencies
                .closure(parts.stream().flatMap(List::stream).map(facts::value).toList())
                .contains(facts.row());
    }
}
