package dev.lockstep.flink.internal;

import dev.lockstep.testing.Tpch;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Longer random histories and all of TPC-H, on each state backend. */
class LongStoriesIT {
    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {2, 3, 4})
    void everyRevisionIsTheEmbeddedEngines(long seed) {
        Recording recording = new Recording(Story.of(
                seed, 400, IntStream.rangeClosed(1, Tpch.QUERIES).boxed().toList(), 48));
        List<String> backends = new ArrayList<>(List.of("hashmap", "rocksdb", "forst"));
        Collections.rotate(backends, (int) seed);

        for (int round = 0; round < backends.size(); round++) {
            SameRevisionsTest.check(recording, 1 << round, backends.get(round));
        }
    }
}
