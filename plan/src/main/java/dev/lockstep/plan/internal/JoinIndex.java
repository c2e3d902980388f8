package dev.lockstep.plan.internal;

import java.util.List;
import java.util.Optional;

/** The rows of a join's input by their key. Joins that ask for equal indexes of a shared plan get the same one. */
public record JoinIndex(PlanNode input, List<Integer> columns, List<Boolean> keepsNulls) {
    /** The index of the left or right input, unless it also counts matches, which no other join could use. */
    public static Optional<JoinIndex> of(PlanNode.Join join, boolean left) {
        if (left ? join.kind().keepsLeft() : join.kind().keepsRight()) {
            return Optional.empty();
        }
        return Optional.of(new JoinIndex(
                left ? join.left() : join.right(),
                left ? join.leftKeys() : join.rightKeys(),
                Lists.map(join.keys(), JoinKey::nullsMatch)));
    }

    /** A brief stand-in for this index, if its input is shared. */
    public Optional<List<Object>> sharedName() {
        return input instanceof PassThrough.Shared shared
                ? Optional.of(List.of(shared.number(), columns, keepsNulls))
                : Optional.empty();
    }
}
