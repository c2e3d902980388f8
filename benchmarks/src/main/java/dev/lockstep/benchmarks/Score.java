package dev.lockstep.benchmarks;

import dev.lockstep.benchmarks.engine.Usage;

/**
 * One engine's cost on one query.
 *
 * @param gross the run over the whole changelog
 * @param startUp the same job over the prelude, which is mostly one transaction
 */
record Score(String engine, boolean isPeer, long events, Usage gross, Usage startUp) {
    double netCpuSeconds() {
        return gross.cpuSeconds() - startUp.cpuSeconds();
    }

    double eventsPerCpuSecond() {
        return rate(netCpuSeconds());
    }

    double eventsPerWallSecond() {
        return rate(gross.wallSeconds() - startUp.wallSeconds());
    }

    double grossEventsPerCpuSecond() {
        return rate(gross.cpuSeconds());
    }

    double grossEventsPerWallSecond() {
        return rate(gross.wallSeconds());
    }

    double peakMebibytes() {
        return gross.peakMebibytes();
    }

    /** NaN when the input is so small that the noise of start-up hides it. */
    private double rate(double seconds) {
        return seconds > 0 ? events / seconds : Double.NaN;
    }
}
