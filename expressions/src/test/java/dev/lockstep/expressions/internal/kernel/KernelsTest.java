package dev.lockstep.expressions.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class KernelsTest {
    private final Kernels vector = Kernels.vector().orElseThrow();
    private final Kernels portable = Kernels.portable();

    @Property(seed = "1")
    void bothTwinsCompareAndSelectAsJavaDoes(
            @ForAll Comparison comparison, @ForAll @Size(max = 70) long[] left, @ForAll long seed) {
        Random random = new Random(seed);
        long[] right = LongStream.of(left)
                .map(value -> random.nextBoolean() ? value + random.nextInt(3) - 1 : random.nextLong())
                .toArray();
        int size = random.nextInt(left.length + 1);
        int[] expected = IntStream.range(0, size)
                .filter(row -> holds(comparison, left[row], right[row]))
                .toArray();

        for (Kernels twin : List.of(vector, portable)) {
            long[] truths = new long[left.length];
            int[] selected = new int[size];
            twin.compare(comparison, left, right, size, truths);

            assertThat(LongStream.of(truths).sum()).isEqualTo(expected.length);
            assertThat(Arrays.copyOf(selected, twin.select(truths, size, selected)))
                    .isEqualTo(expected);
        }
    }

    @Test
    void theVectorTwinIsChosenFromJdk25On() {
        assertThat(Kernels.FASTEST).hasSameClassAs(Runtime.version().feature() >= 25 ? vector : portable);
    }

    private static boolean holds(Comparison comparison, long a, long b) {
        return switch (comparison) {
            case EQUAL -> a == b;
            case NOT_EQUAL -> a != b;
            case LESS -> a < b;
            case LESS_OR_EQUAL -> a <= b;
            case GREATER -> a > b;
            case GREATER_OR_EQUAL -> a >= b;
        };
    }
}
