package dev.lockstep.expressions.internal.regex;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One match, in code points. Its start and end are found first. The pattern's parts then divide that text among them
 * from the left, each taking as much or as little as still lets the rest match.
 */
public final class Match {
    private final Regex regex;
    private final SearchText text;
    private final int start;
    private final int end;
    /** The start and end of each group, or -1. Worked out when first needed. */
    private int[] bounds = {};

    Match(Regex regex, SearchText text, int start, int end) {
        this.regex = regex;
        this.text = text;
        this.start = start;
        this.end = end;
    }

    public int start() {
        return start;
    }

    public int end() {
        return end;
    }

    /** Where a group starts or ends, or -1 if it took no part. Group 0 is the whole match. */
    public int bound(int group, boolean atEnd) {
        if (group == 0) {
            return atEnd ? end : start;
        }
        if (bounds.length == 0) {
            bounds = new int[2 * regex.groups() + 2];
            Arrays.fill(bounds, -1);
            share(regex.root(), start, end);
        }
        return group > regex.groups() ? -1 : bounds[2 * group + (atEnd ? 1 : 0)];
    }

    public @Nullable String group(int group) {
        return bound(group, false) < 0 ? null : text.slice(bound(group, false), bound(group, true));
    }

    private void share(PatternNode node, int from, int to) {
        if (!node.captures()) {
            return;
        }
        if (node instanceof PatternNode.Capture capture) {
            bounds[2 * capture.number()] = from;
            bounds[2 * capture.number() + 1] = to;
            share(capture.body(), from, to);
        } else if (node instanceof PatternNode.Repeat repeat) {
            shareLastRound(repeat, from, to);
        } else if (node instanceof PatternNode.Choice) {
            node.parts().stream()
                    .filter(part -> spans(part, from, to))
                    .findFirst()
                    .ifPresent(part -> share(part, from, to));
        } else {
            shareInTurn(node.parts(), from, to);
        }
    }

    /**
     * Divides a match among the parts of a sequence. Neighbours that neither capture nor differ in greediness count as
     * one part.
     */
    private void shareInTurn(List<PatternNode> parts, int from, int to) {
        int at = from;
        for (int first = 0, next = 1; first < parts.size(); first = next++) {
            while (next < parts.size() && !new PatternNode.Sequence(parts.subList(first, next + 1)).isContested()) {
                next++;
            }
            PatternNode turn =
                    next == first + 1 ? parts.get(first) : new PatternNode.Sequence(parts.subList(first, next));
            BitSet rest = backwards(new PatternNode.Sequence(parts.subList(next, parts.size())), at, to);
            int split = split(turn, turn.greed(), rest, at, to, 0);
            share(turn, at, split);
            at = split;
        }
    }

    private void shareLastRound(PatternNode.Repeat repeat, int from, int to) {
        PatternNode body = repeat.body();
        if (repeat.fewest() > 0) {
            share(body, split(repeat.lessOne(), repeat.greed(), backwards(body, from, to), from, to, 0), to);
        } else if (from == to) {
            if (body.greed() != PatternNode.Greed.SHORTEST && spans(body, from, to)) {
                share(body, from, to);
            }
        } else {
            PatternNode.Repeat later = repeat.lessOne();
            BitSet rest = backwards(later, from, to);
            int at = from;
            for (int next; (next = split(body, body.greed(), rest, at, to, 1)) < to; at = next) {
                if (later.most() != PatternNode.Repeat.UNBOUNDED) {
                    later = later.lessOne();
                    rest = backwards(later, next, to);
                }
            }
            share(body, at, to);
        }
    }

    /** Where a part ends, given the lengths that the rest can have. */
    private int split(PatternNode part, PatternNode.Greed greed, BitSet rest, int from, int to, int shortest) {
        IntStream fitting = regex.automaton(part, true).lengths(text, from, to).stream()
                .filter(length -> length >= shortest && rest.get(to - from - length));
        return from + (greed == PatternNode.Greed.SHORTEST ? fitting.findFirst() : fitting.max()).orElseThrow();
    }

    private BitSet backwards(PatternNode part, int from, int to) {
        return regex.automaton(part, false).lengths(text, to, from);
    }

    private boolean spans(PatternNode part, int from, int to) {
        return backwards(part, from, to).get(to - from);
    }
}
