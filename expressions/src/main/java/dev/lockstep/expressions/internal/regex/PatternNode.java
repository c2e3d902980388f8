package dev.lockstep.expressions.internal.regex;

import java.util.List;
import java.util.function.IntPredicate;

/** A part of a pattern. */
sealed interface PatternNode {
    /** Whether a part would match as much or as little as it can. The first that cares decides for those around it. */
    enum Greed {
        NONE,
        LONGEST,
        SHORTEST
    }

    List<PatternNode> parts();

    default Greed greed() {
        return parts().stream()
                .map(PatternNode::greed)
                .filter(greed -> greed != Greed.NONE)
                .findFirst()
                .orElse(Greed.NONE);
    }

    /** Whether it matters how a match is shared out inside: it has a capture, or parts that pull opposite ways. */
    default boolean isContested() {
        return captures() || (has(Greed.LONGEST) && has(Greed.SHORTEST));
    }

    default boolean captures() {
        return this instanceof Capture || parts().stream().anyMatch(PatternNode::captures);
    }

    private boolean has(Greed greed) {
        return greed() == greed || parts().stream().anyMatch(part -> part.has(greed));
    }

    /** One character out of a set. */
    record OneOf(IntPredicate characters) implements PatternNode {
        @Override
        public List<PatternNode> parts() {
            return List.of();
        }
    }

    /** A condition on the characters before and after a position, each -1 at the edge of the text. */
    @FunctionalInterface
    interface Edge {
        boolean lies(int before, int after);
    }

    record Anchor(Edge edge) implements PatternNode {
        @Override
        public List<PatternNode> parts() {
            return List.of();
        }
    }

    /** A lookahead or lookbehind. Its body has no say in greed or captures. */
    record Look(Automaton body, boolean negated) implements PatternNode {
        @Override
        public List<PatternNode> parts() {
            return List.of();
        }
    }

    record Sequence(List<PatternNode> parts) implements PatternNode {}

    record Choice(List<PatternNode> parts) implements PatternNode {
        @Override
        public Greed greed() {
            return Greed.LONGEST;
        }
    }

    record Capture(int number, PatternNode body) implements PatternNode {
        @Override
        public List<PatternNode> parts() {
            return List.of(body);
        }
    }

    record Repeat(PatternNode body, int fewest, int most, Greed ownGreed) implements PatternNode {
        static final int UNBOUNDED = Integer.MAX_VALUE;

        @Override
        public List<PatternNode> parts() {
            return List.of(body);
        }

        @Override
        public Greed greed() {
            return ownGreed == Greed.NONE ? body.greed() : ownGreed;
        }

        /** What is left once the body has matched. */
        Repeat lessOne() {
            return new Repeat(body, Math.max(0, fewest - 1), most == UNBOUNDED ? most : most - 1, ownGreed);
        }
    }
}
