package dev.lockstep.core.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code -Dseeds=N} runs more seeds, and {@code -Dfirst=N} starts at another. */
class SimulationTest {
    private static final long FIRST = Long.getLong("first", 0);
    private static final long SEEDS = Long.getLong("seeds", 300);

    private static Simulation.Outcome simulate(long seed, Predicate<Path> syncsRemoved) {
        try {
            return new Simulation(seed, syncsRemoved).run();
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError("seed " + seed + " fails; `bin/simulate 1 " + seed + "` repeats it: " + e, e);
        }
    }

    @Test
    void noFaultLosesRepeatsOrChangesARevision() {
        Queue<Simulation.Outcome> outcomes = new ConcurrentLinkedQueue<>();
        Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
        LongStream.range(FIRST, FIRST + SEEDS)
                .parallel()
                .forEach(seed -> Optional.ofNullable(catchThrowable(() -> outcomes.add(simulate(seed, file -> false))))
                        .ifPresent(failures::add));

        System.out.println(outcomes.size() + " of " + SEEDS + " seeds hold: "
                + outcomes.stream().reduce(new Simulation.Outcome(0, 0, 0, 0, 0), Simulation.Outcome::plus));
        failures.forEach(failure -> System.out.println(failure.getMessage()));
        assertThat(failures.peek()).doesNotThrowAnyException();
    }

    @Test
    void aSeedRepeatsExactlyAndSeedsMeetEveryKindOfFault() {
        List<Simulation.Outcome> outcomes = LongStream.range(0, 8)
                .mapToObj(seed -> simulate(seed, file -> false))
                .toList();

        assertThat(LongStream.range(0, 8).mapToObj(seed -> simulate(seed, file -> false)))
                .isEqualTo(outcomes);
        assertThat(outcomes)
                .anyMatch(outcome -> outcome.crashes() > 0)
                .anyMatch(outcome -> outcome.fullDisks() > 0)
                .anyMatch(outcome -> outcome.repairs() > 0);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                ".*\\.log", ".*/log", ".*\\.deltas", ".*/deltas", ".*\\.commits", ".*\\.run\\.draft", ".*/runs",
                ".*/checkpoint\\.draft", ".*/state", ".*/catalog\\.draft", ".*/store", ".*/next\\.draft",
                        ".*/failure\\.draft", "/backup/.*"
            })
    void aRemovedSyncIsCaught(String files) {
        assertThatThrownBy(() -> LongStream.range(0, 300)
                        .forEach(seed -> simulate(seed, file -> file.toString().matches(files))))
                .hasMessageContaining("repeats it");
    }
}
