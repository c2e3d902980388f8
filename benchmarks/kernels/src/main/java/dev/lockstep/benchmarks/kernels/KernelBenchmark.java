package dev.lockstep.benchmarks.kernels;

import dev.lockstep.expressions.internal.kernel.Comparison;
import dev.lockstep.expressions.internal.kernel.Kernels;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Each kernel on full batches. There are many, so that the processor cannot learn their branches. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(value = 1, jvmArgsAppend = "--add-modules=jdk.incubator.vector")
public class KernelBenchmark {
    private static final int ROWS = 1024;
    private static final int BATCHES = 32;

    @Param({"portable", "vector"})
    public String twin = "";

    @Param({"5", "50"})
    public int percentTrue;

    private final long[][] values = new long[BATCHES][];
    private final long[][] truths = new long[BATCHES][ROWS];
    private final long[] bounds = new long[ROWS];
    private final int[] selected = new int[ROWS];
    private Kernels kernels = Kernels.portable();
    private int batch;

    @Setup
    public void fill() {
        kernels = twin.equals("vector") ? Kernels.vector().orElseThrow() : Kernels.portable();
        Random random = new Random(1);
        Arrays.setAll(values, unused -> random.longs(ROWS, 0, 100).toArray());
        Arrays.fill(bounds, percentTrue);
        for (int filled = 0; filled < BATCHES; filled++) {
            compare();
        }
    }

    @Benchmark
    public long[] compare() {
        batch = (batch + 1) % BATCHES;
        kernels.compare(Comparison.LESS, values[batch], bounds, ROWS, truths[batch]);
        return truths[batch];
    }

    @Benchmark
    public int select() {
        batch = (batch + 1) % BATCHES;
        return kernels.select(truths[batch], ROWS, selected);
    }
}
