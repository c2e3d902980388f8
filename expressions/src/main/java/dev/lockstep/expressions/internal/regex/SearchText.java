package dev.lockstep.expressions.internal.regex;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** The text being searched, by code point. It remembers where each lookahead and lookbehind holds. */
final class SearchText {
    private static final long MAX_STEPS = 200_000_000;

    private final int[] characters;
    private final Map<Automaton, BitSet> looks = new HashMap<>();

    private long steps;

    SearchText(String text) {
        characters = text.codePoints().toArray();
    }

    /** One pass over the text takes linear time, but each match and group needs its own, and they can add up. */
    void spend(int moreSteps) {
        steps += moreSteps;
        if (steps > MAX_STEPS) {
            throw Regex.invalid("it is too complex for a text of this length");
        }
    }

    int length() {
        return characters.length;
    }

    /** The character at an index, or -1 outside the text. */
    int at(int index) {
        return index < 0 || index >= characters.length ? -1 : characters[index];
    }

    String slice(int from, int to) {
        return new String(characters, from, to - from);
    }

    boolean satisfies(PatternNode constraint, int position) {
        if (!(constraint instanceof PatternNode.Look look)) {
            return ((PatternNode.Anchor) constraint).edge().lies(at(position - 1), at(position));
        }
        BitSet holds = looks.get(look.body());
        if (holds == null) {
            holds = look.body().everywhere(this);
            looks.put(look.body(), holds);
        }
        return holds.get(position) != look.negated();
    }
}
