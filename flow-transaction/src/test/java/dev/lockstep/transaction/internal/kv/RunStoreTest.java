package dev.lockstep.transaction.internal.kv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random work on the store and its overlay, against a {@code TreeMap}. */
class RunStoreTest {
    private static final byte[] SPACE = Keys.partitionedSpace(1, 1);

    @TempDir
    Path folder;

    private Random random;
    private NavigableMap<byte[], byte[]> model = new TreeMap<>(Arrays::compareUnsigned);

    @ParameterizedTest
    @CsvSource({"1, 3000", "2, 20000", "3, 200000", "4, 50000000"})
    void itBehavesAsASortedMapAndComesBackAsItsLastCheckpoint(long seed, long memtableBytes) {
        random = new Random(seed);
        ExecutorService background = Executors.newSingleThreadExecutor();
        NavigableMap<byte[], byte[]> checkpointed = new TreeMap<>(model);
        for (int life = 0; life < 3; life++) {
            try (RunStore store = new RunStore(folder, memtableBytes, background)) {
                model = new TreeMap<>(checkpointed);
                assertSameEntries(store, KeyRange.ALL);
                work(store, 1200);
                store.checkpoint(new byte[] {(byte) life}, namespace -> true);
                checkpointed = new TreeMap<>(model);
                work(store, 400);
                store.awaitFlush();
                assertThat(store.checkpointNote()).containsExactly(life);
            }
        }
        background.shutdown();
    }

    @ParameterizedTest
    @CsvSource({"5, 5000", "6, 50000000"})
    void anOverlayShowsItsWritesAndLeavesItsBaseAlone(long seed, long budgetBytes) throws IOException {
        random = new Random(seed);
        Path scratch = Files.createDirectory(folder.resolve("scratch"));
        try (RunStore store = new RunStore(folder.resolve("state"), 100_000, Runnable::run);
                Overlay overlay = new Overlay(store, scratch, budgetBytes)) {
            for (int round = 0; round < 6; round++) {
                NavigableMap<byte[], byte[]> before = new TreeMap<>(model);
                work(overlay, 500);
                if (round % 3 == 2) {
                    overlay.clear();
                    model = before;
                } else {
                    overlay.drainTo((key, value) -> {
                        if (value == null) {
                            store.remove(key);
                        } else {
                            store.put(key, value);
                        }
                    });
                }
                assertSameEntries(store, KeyRange.ALL);
                assertThat(scratch).isEmptyDirectory();
            }
        }
    }

    /** A scan across partitions sorts the whole memtable, so this work makes none until its end. */
    @ParameterizedTest
    @CsvSource({"8, 4, 50000000", "9, 12, 50000000", "10, 100, 50000000", "11, 12, 4000"})
    void chainsOfAnyLengthReadAsSortedPartitions(long seed, int suffixes, long memtableBytes) {
        random = new Random(seed);
        ExecutorService background = Executors.newSingleThreadExecutor();
        try (RunStore store = new RunStore(folder, memtableBytes, background)) {
            for (int step = 0; step < 8000; step++) {
                byte[] bare = Keys.inPartition(SPACE, partition(), new byte[0]);
                byte[] suffix = random.nextInt(6) == 0 ? new byte[0] : new byte[] {(byte) random.nextInt(suffixes)};
                byte[] key = Keys.concat(bare, suffix);
                switch (random.nextInt(8)) {
                    case 0, 1, 2 -> write(store, key, new byte[random.nextInt(6)]);
                    case 3, 4 -> write(store, key, null);
                    case 5 -> assertThat(store.get(key)).isEqualTo(model.get(key));
                    case 6 -> assertSameEntries(store, either(KeyRange.prefix(bare)));
                    default ->
                        assertSameEntries(store, either(KeyRange.within(bare, suffix, new byte[] {
                            (byte) random.nextInt(suffixes)
                        })));
                }
            }
            store.checkpoint(new byte[0], namespace -> true);
            assertSameEntries(store, KeyRange.ALL);
            store.awaitFlush();
            assertSameEntries(store, KeyRange.ALL);
        }
        background.shutdown();
    }

    @Test
    void aDeepMemtableGrowsAndEmptiesAgain() {
        random = new Random(7);
        List<byte[]> keys = IntStream.range(0, 30_000)
                .mapToObj(i -> ByteBuffer.allocate(5).put((byte) 0).putInt(i).array())
                .collect(Collectors.toList());
        try (RunStore store = new RunStore(folder, 1 << 30, Runnable::run)) {
            for (boolean adding : List.of(true, false, true, false)) {
                for (int i = 0; i < keys.size(); i++) {
                    write(store, keys.get(i), adding ? keys.get(i) : null);
                    if (i % 7499 == 0) {
                        assertSameEntries(store, random.nextBoolean() ? KeyRange.ALL : KeyRange.ALL.reversed());
                    }
                }
                assertSameEntries(store, KeyRange.ALL);
                Collections.shuffle(keys.subList(0, 20_000), random);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 12", "0, 3"})
    void runsThatLieSideBySideAreNotMerged(int stride, int runsLeft) {
        try (RunStore store = new RunStore(folder, 1 << 30, Runnable::run)) {
            for (int run = 0; run < 12; run++) {
                for (int i = 0; i < 100; i++) {
                    write(
                            store,
                            Keys.inSpace(
                                    0,
                                    1,
                                    ByteBuffer.allocate(4)
                                            .putInt(100 * run * stride + i)
                                            .array()),
                            new byte[] {(byte) run});
                }
                store.checkpoint(new byte[0], namespace -> true);
            }
            store.awaitFlush();
        }
        try (RunStore store = new RunStore(folder, 1 << 30, Runnable::run)) {
            model.forEach((key, value) -> assertThat(store.get(key)).isEqualTo(value));
        }
        assertThat(Disk.list(folder.resolve("runs"))).hasSize(runsLeft);
    }

    @Test
    void tablesLeaveMemoryEarlyAndOperatorStateStays() {
        byte[] stateKey = Keys.inPartition(SPACE, new byte[1], new byte[0]);
        try (RunStore store = new RunStore(folder, 1 << 30, Runnable::run)) {
            write(store, stateKey, new byte[] {7});
            for (int i = 0; i < 400; i++) {
                write(store, Keys.inSpace(0, 1, ByteBuffer.allocate(4).putInt(i).array()), new byte[100_000]);
            }
            assertThat(Disk.list(folder.resolve("runs"))).hasSize(1);
            assertSameEntries(store, KeyRange.ALL);
            store.checkpoint(new byte[0], namespace -> true);
        }
        try (RunStore store = new RunStore(folder, 1 << 30, Runnable::run)) {
            assertSameEntries(store, KeyRange.ALL);
        }
    }

    @Test
    void theRoomOfDeletedEntriesComesBack() {
        try (RunStore store = new RunStore(folder, 1 << 30, Runnable::run)) {
            List<byte[]> keys = IntStream.range(0, 5000)
                    .mapToObj(i -> ByteBuffer.allocate(4).putInt(i).array())
                    .toList();
            keys.forEach(key -> store.put(key, new byte[100]));
            store.checkpoint(new byte[0], namespace -> true);
            keys.forEach(store::remove);
            store.checkpoint(new byte[0], namespace -> true);
            store.put(keys.get(0), new byte[1]);
            store.checkpoint(new byte[0], namespace -> true);
            store.awaitFlush();
        }

        assertThat(Disk.list(folder.resolve("runs")))
                .singleElement()
                .matches(run -> run.toFile().length() < 50_000);
    }

    @Test
    void aFlippedBitInARunIsReportedAndNeverServed() throws IOException {
        try (RunStore store = new RunStore(folder, 1 << 30, Runnable::run)) {
            IntStream.range(0, 1000)
                    .forEach(i -> store.put(ByteBuffer.allocate(4).putInt(i).array(), new byte[100]));
            store.checkpoint(new byte[0], namespace -> true);
        }
        Path run = Disk.list(folder.resolve("runs")).get(0);
        byte[] bytes = Files.readAllBytes(run);
        bytes[bytes.length / 2] ^= 1;
        Files.write(run, bytes);

        assertThatThrownBy(() -> new RunStore(folder, 1 << 30, Runnable::run))
                .isInstanceOfSatisfying(
                        LockstepException.class,
                        error -> assertThat(error.code()).isEqualTo(ErrorCode.STORE_DAMAGED));
    }

    private void work(KeyValueStore store, int steps) {
        for (int step = 0; step < steps; step++) {
            byte[] key = key();
            switch (random.nextInt(10)) {
                case 0, 1, 2, 3, 4 -> write(store, key, value());
                case 5, 6 -> write(store, Objects.requireNonNullElse(model.ceilingKey(key), key), null);
                case 7 -> assertThat(store.get(key)).isEqualTo(model.get(key));
                case 8 ->
                    assertSameEntries(
                            store, either(KeyRange.prefix(Keys.inPartition(SPACE, partition(), new byte[0]))));
                default ->
                    assertSameEntries(store, either(new KeyRange(key, random.nextInt(9) == 0 ? null : key(), false)));
            }
        }
    }

    private void write(KeyValueStore store, byte[] key, byte[] value) {
        if (value == null) {
            store.remove(key);
            model.remove(key);
        } else {
            store.put(key, value);
            model.put(key, value);
        }
    }

    private KeyRange either(KeyRange range) {
        return random.nextBoolean() ? range : range.reversed();
    }

    private byte[] partition() {
        return new byte[] {(byte) (random.nextInt(24) - 12)};
    }

    /** Some keys share more than a block's label holds, and some are longer than a page. */
    private byte[] key() {
        byte[] suffix =
                new byte[random.nextInt(40) == 0 ? 20_000 : random.nextInt(5) == 0 ? 700 : 1 + random.nextInt(2)];
        suffix[suffix.length - 1] = (byte) (random.nextInt(16) - 8);
        return Keys.inPartition(SPACE, partition(), suffix);
    }

    private byte[] value() {
        byte[] value = new byte[random.nextInt(60) == 0 ? 4080 + random.nextInt(30_000) : random.nextInt(40)];
        random.nextBytes(value);
        return value;
    }

    private void assertSameEntries(KeyValueReader store, KeyRange range) {
        Iterator<Entry> actual = new BatchedIterator<>(store, range, entry -> entry);
        NavigableMap<byte[], byte[]> tail = model.tailMap(range.from(), true);
        for (Map.Entry<byte[], byte[]> expected : (range.reverse() ? tail.descendingMap() : tail).entrySet()) {
            if (range.to() == null || Arrays.compareUnsigned(expected.getKey(), range.to()) < 0) {
                Entry entry = actual.next();
                assertThat(Arrays.equals(entry.key(), expected.getKey())
                                && Arrays.equals(entry.value(), expected.getValue()))
                        .isTrue();
            }
        }
        assertThat(actual).isExhausted();
    }
}
