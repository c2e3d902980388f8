package dev.lockstep.sql.internal.binder.call;

import dev.lockstep.sql.internal.syntax.Term;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Puts arguments that are given by name, as in {@code make_interval(days => 3)}, in their places. */
public final class NamedArguments {
    /**
     * The parameters of {@code make_interval}, the only common function that is called with named arguments. Each is 0
     * unless given.
     */
    private static final List<String> OF_MAKE_INTERVAL =
            List.of("years", "months", "weeks", "days", "hours", "mins", "secs");

    private NamedArguments() {}

    public static List<Term> inOrder(Term.Call call) {
        if (!call.name().equals("make_interval")) {
            return call.arguments();
        }
        TreeMap<Integer, Term> placed = new TreeMap<>();
        boolean naming = false;
        for (Term argument : call.arguments()) {
            if (argument instanceof Term.Named named) {
                naming = true;
                if (placed.put(place(named), named.value()) != null) {
                    throw named.location().invalid("the argument " + named.parameter() + " is given twice");
                }
            } else if (naming) {
                throw argument.location().invalid("an argument without a name cannot follow one with a name");
            } else {
                placed.put(placed.size(), argument);
            }
        }
        return IntStream.range(0, placed.isEmpty() ? 0 : placed.lastKey() + 1)
                .mapToObj(index -> placed.getOrDefault(index, new Term.Numeral("0", call.location())))
                .toList();
    }

    private static int place(Term.Named named) {
        if (!OF_MAKE_INTERVAL.contains(named.parameter())) {
            throw named.location()
                    .unknown(
                            "make_interval has no parameter " + named.parameter(), named.parameter(), OF_MAKE_INTERVAL);
        }
        return OF_MAKE_INTERVAL.indexOf(named.parameter());
    }
}
