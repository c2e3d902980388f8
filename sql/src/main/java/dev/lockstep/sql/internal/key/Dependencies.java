package dev.lockstep.sql.internal.key;

import dev.lockstep.plan.internal.Lists;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What is known of the rows of one plan, in terms of variables. A variable has a value in every row: it may be a
 * column, a column that was dropped on the way, or the identity of the table row that this one came from.
 *
 * <p>A rule says that rows which agree on its premises agree on its conclusion. To agree is to be equal in SQL or to be
 * both null, which is just what a key needs.
 */
final class Dependencies {
    private record Rule(List<Variable> premises, Variable conclusion) {}

    /** The rules without premises are filed under this. */
    private static final Variable NOTHING = new Variable();

    private final List<Rule> rules = new ArrayList<>();

    /**
     * An index of the rules by each of their premises. It covers the rules that had been added when it was last used.
     */
    private final Map<Variable, List<Rule>> byPremise = new HashMap<>();

    private int indexed;
    private final Set<Variable> neverNull = new LinkedHashSet<>();

    void add(List<Variable> premises, Variable conclusion) {
        rules.add(new Rule(premises, conclusion));
    }

    void add(Variable premise, Variable conclusion) {
        add(List.of(premise), conclusion);
    }

    void equate(Variable one, Variable other) {
        add(one, other);
        add(other, one);
    }

    void setNeverNull(Variable variable) {
        neverNull.add(variable);
    }

    boolean isNeverNull(Variable variable) {
        return neverNull.contains(variable);
    }

    void addAll(Dependencies other) {
        rules.addAll(other.rules);
        neverNull.addAll(other.neverNull);
    }

    /**
     * Adds what still holds of a join's side once some rows have null for all its variables. Such a row could agree
     * with a real one on a rule's premises, so every rule now also needs to know which of the two it has.
     *
     * @return the variable that tells padded rows from real ones
     */
    Variable addPadded(Dependencies side) {
        Variable padded = new Variable();
        for (Rule rule : side.rules) {
            add(Stream.concat(rule.premises().stream(), Stream.of(padded)).toList(), rule.conclusion());
        }
        side.neverNull.forEach(variable -> add(variable, padded));
        return padded;
    }

    /** All that rows agree on if they agree on these. */
    Set<Variable> closure(List<Variable> given) {
        for (; indexed < rules.size(); indexed++) {
            Rule rule = rules.get(indexed);
            for (Variable premise : rule.premises().isEmpty() ? List.of(NOTHING) : rule.premises()) {
                byPremise.computeIfAbsent(premise, unused -> new ArrayList<>()).add(rule);
            }
        }
        Set<Variable> known = new HashSet<>(given);
        Queue<Variable> news = new ArrayDeque<>(Lists.plus(given, NOTHING));
        while (!news.isEmpty()) {
            for (Rule rule : byPremise.getOrDefault(news.remove(), List.of())) {
                if (known.containsAll(rule.premises()) && known.add(rule.conclusion())) {
                    news.add(rule.conclusion());
                }
            }
        }
        return known;
    }
}
