package dev.lockstep.benchmarks;

import dev.lockstep.benchmarks.workload.Input;
import java.util.List;

/** Every engine's score on one query, for which all of them gave the same result. */
record Standings(String query, Input input, int resultRows, List<Score> scores) {}
