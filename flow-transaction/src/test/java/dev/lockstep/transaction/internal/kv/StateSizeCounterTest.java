package dev.lockstep.transaction.internal.kv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.lockstep.transaction.internal.kv.StateSizeCounter.Space;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StateSizeCounterTest {
    private final Map<Space, Long> written = new HashMap<>();

    @Test
    void countsEachSpaceThroughFlushesAndMerges(@TempDir Path folder) {
        try (RunStore store = new RunStore(folder, 1 << 20, Runnable::run)) {
            StateSizeCounter sizeCounter = new StateSizeCounter(store);
            for (int key = 0; key < 60_000; key++) {
                write(store, new Space(key % 2 == 0 ? 1 : 200, key % 3), key);
                store.put(Keys.inSpace(0, 1, bytesOf(key)), bytesOf(key));
                if (key % 3000 == 0) {
                    assertThat(sizeCounter.count(() -> false)).isNotEmpty();
                }
            }
            assertThat(store.runs()).isNotEmpty();
            // The round that is under way may have begun before the last writes.
            round(sizeCounter);
            assertThat(round(sizeCounter)).hasSize(6).isEqualTo(written);
        }
    }

    @Test
    void anOwnersTotalDoesNotWaitForItsRunsToBeCounted(@TempDir Path folder) {
        try (RunStore store = new RunStore(folder, 1 << 20, Runnable::run)) {
            for (int key = 0; key < 60_000; key++) {
                write(store, new Space(key % 2 == 0 ? 1 : 200, key % 3), key);
            }
            store.checkpoint(new byte[0], namespace -> true);
            store.awaitFlush();
            write(store, new Space(1, 2), -40);
            assertThat(byOwner(new StateSizeCounter(store).count(() -> false))).isEqualTo(byOwner(written));
        }
    }

    @Test
    void aMemtableIsEstimatedFromItsFirstEntries(@TempDir Path folder) {
        try (RunStore store = new RunStore(folder, 64 << 20, Runnable::run)) {
            StateSizeCounter sizeCounter = new StateSizeCounter(store);
            assertThat(round(sizeCounter)).isEmpty();
            for (int key = 0; key < 60_000; key++) {
                write(store, new Space(1, key % 3), key);
            }
            assertThat(sizeCounter.count(() -> false))
                    .hasSize(3)
                    .allSatisfy((space, bytes) -> assertThat(bytes).isCloseTo(written.get(space), withinPercentage(2)));
        }
    }

    private static Map<Integer, Long> byOwner(Map<Space, Long> sizes) {
        Map<Integer, Long> totals = new HashMap<>();
        sizes.forEach((space, bytes) -> totals.merge(space.owner(), bytes, Long::sum));
        return totals;
    }

    @Test
    void whatIsRemovedNoLongerCounts(@TempDir Path folder) {
        try (RunStore store = new RunStore(folder, 1 << 20, Runnable::run)) {
            StateSizeCounter sizeCounter = new StateSizeCounter(store);
            byte[] key = write(store, new Space(1, 1), 7);
            assertThat(round(sizeCounter)).isEqualTo(written);
            store.remove(key);
            assertThat(round(sizeCounter)).isEmpty();
        }
    }

    private byte[] write(RunStore store, Space space, int number) {
        byte[] key =
                Keys.inPartition(Keys.partitionedSpace(space.owner(), space.number()), bytesOf(number), new byte[2]);
        store.put(key, new byte[number % 40]);
        written.merge(space, (long) key.length + number % 40, Long::sum);
        return key;
    }

    private static byte[] bytesOf(int number) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
    }

    private static Map<Space, Long> round(StateSizeCounter sizeCounter) {
        return sizeCounter.count(() -> true);
    }
}
