package dev.lockstep.expressions.internal.regex;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A pattern as states, for reading in one direction. All live states step together, so a run costs at most the length
 * of the text times the number of states.
 */
final class Automaton {
    private static final int MAX_STATES = 20_000;
    private static final int ACCEPT = 0;

    /** Goes on to {@code next} if its test passes. Without a test it goes on to both. */
    private record State(@Nullable PatternNode test, int next, int other) {}

    private final List<State> states = new ArrayList<>();
    private final boolean forward;
    private final int start;
    private int size;

    Automaton(PatternNode pattern, boolean forward) {
        this.forward = forward;
        add(null, ACCEPT, ACCEPT);
        start = compile(pattern, ACCEPT);
    }

    private int compile(PatternNode node, int next) {
        size += node instanceof PatternNode.Look look ? look.body().size : 1;
        if (size > MAX_STATES) {
            throw Regex.invalid("it is too complex");
        }
        List<PatternNode> parts = node.parts();
        if (node instanceof PatternNode.Repeat repeat) {
            return repeat(repeat, next);
        } else if (node instanceof PatternNode.Choice) {
            int entry = compile(parts.get(0), next);
            for (PatternNode part : parts.subList(1, parts.size())) {
                entry = add(null, entry, compile(part, next));
            }
            return entry;
        } else if (node instanceof PatternNode.Sequence || node instanceof PatternNode.Capture) {
            int entry = next;
            for (int i = 0; i < parts.size(); i++) {
                entry = compile(parts.get(forward ? parts.size() - 1 - i : i), entry);
            }
            return entry;
        }
        return add(node, next, next);
    }

    private int repeat(PatternNode.Repeat repeat, int next) {
        int entry = next;
        int required = repeat.fewest();
        if (repeat.most() == PatternNode.Repeat.UNBOUNDED) {
            int loop = add(null, next, next);
            int body = compile(repeat.body(), loop);
            states.set(loop, new State(null, body, next));
            entry = required-- > 0 ? body : loop;
        } else {
            for (int i = required; i < repeat.most(); i++) {
                entry = add(null, compile(repeat.body(), entry), next);
            }
        }
        for (int i = 0; i < required; i++) {
            entry = compile(repeat.body(), entry);
        }
        return entry;
    }

    int size() {
        return size;
    }

    private int add(@Nullable PatternNode test, int next, int other) {
        states.add(new State(test, next, other));
        return states.size() - 1;
    }

    /** How far from {@code from} the pattern can reach, reading no further than {@code limit}. */
    BitSet lengths(SearchText text, int from, int limit) {
        return run(text, from, limit, false);
    }

    /** Every position that the pattern can reach from anywhere. Backwards, those are where its matches start. */
    BitSet everywhere(SearchText text) {
        return forward ? run(text, 0, text.length(), true) : run(text, text.length(), 0, true);
    }

    private BitSet run(SearchText text, int from, int limit, boolean restart) {
        BitSet reached = new BitSet();
        int[] visitedAt = new int[states.size()];
        int[] reading = new int[states.size()];
        int[] pending = new int[2 * states.size() + 1];
        int count = 0;
        if (!restart) {
            text.spend(states.size());
        }
        for (int at = from; ; at += forward ? 1 : -1) {
            if (restart || at == from) {
                pending[count++] = start;
            }
            int readers = 0;
            while (count > 0) {
                int index = pending[--count];
                if (visitedAt[index] == at + 1) {
                    continue;
                }
                visitedAt[index] = at + 1;
                State state = states.get(index);
                PatternNode test = state.test();
                if (index == ACCEPT) {
                    reached.set(restart ? at : Math.abs(at - from));
                } else if (test instanceof PatternNode.OneOf) {
                    reading[readers++] = index;
                } else if (test == null || text.satisfies(test, at)) {
                    pending[count++] = state.next();
                    pending[count++] = state.other();
                }
            }
            if (!restart) {
                text.spend(readers + 1);
            }
            if (at == limit || (readers == 0 && !restart)) {
                return reached;
            }
            int character = text.at(forward ? at : at - 1);
            for (int i = 0; i < readers; i++) {
                State state = states.get(reading[i]);
                if (state.test() instanceof PatternNode.OneOf set
                        && set.characters().test(character)) {
                    pending[count++] = state.next();
                }
            }
        }
    }
}
