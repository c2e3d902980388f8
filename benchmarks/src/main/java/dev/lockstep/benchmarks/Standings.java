package dev.lockstep.benchmarks;

import dev.lockstep.benchmarks.workload.Input;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.ToDoubleFunction;

/** Every engine's score on one query, for which all of them gave the same result. */
record Standings(String query, Input input, int resultRows, List<Score> scores) {
    /** Lockstep's figure over that of the peer's better mode, or NaN without both. */
    double ratio(ToDoubleFunction<Score> measure, DoubleBinaryOperator better) {
        return best(false, measure, better) / best(true, measure, better);
    }

    private double best(boolean ofPeers, ToDoubleFunction<Score> measure, DoubleBinaryOperator better) {
        return scores.stream()
                .filter(score -> score.isPeer() == ofPeers)
                .mapToDouble(measure)
                .reduce(better)
                .orElse(Double.NaN);
    }

    boolean hasPeer() {
        return scores.stream().anyMatch(Score::isPeer);
    }
}
