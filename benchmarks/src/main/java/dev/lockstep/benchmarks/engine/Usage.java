package dev.lockstep.benchmarks.engine;

import java.util.List;
import java.util.function.ToDoubleFunction;

/** What a whole process cost. CPU is user plus system time on all threads, and memory is the peak resident set. */
public record Usage(double cpuSeconds, double wallSeconds, double peakMebibytes) {

    /** The times without those of a run that only starts and stops. */
    public Usage netOf(Usage startUp) {
        return new Usage(cpuSeconds - startUp.cpuSeconds, wallSeconds - startUp.wallSeconds, peakMebibytes);
    }

    /** The median of each measure, taken on its own. */
    public static Usage median(List<Usage> samples) {
        return new Usage(
                median(samples, Usage::cpuSeconds),
                median(samples, Usage::wallSeconds),
                median(samples, Usage::peakMebibytes));
    }

    private static double median(List<Usage> samples, ToDoubleFunction<Usage> measure) {
        double[] sorted = samples.stream().mapToDouble(measure).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
