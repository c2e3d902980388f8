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
import java.util.ArrayList;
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
                    if (round == 0) {
                        drainInOrder(overlay, store);
                    } else {
                        overlay.commitTo(store);
                    }
                }
                assertSameEntries(store, KeyRange.ALL);
                assertThat(scratch).isEmptyDirectory();
            }
        }
    }

    private static void drainInOrder(Overlay overlay, KeyValueStore store) {
        List<byte[]> keys = new ArrayList<>();
        overlay.drainTo((key, value) -> {
            keys.add(key);
            if (value == null) {
                store.remove(key);
            } else {
                store.put(key, value);
            }
        });
        assertThat(keys).isNotEmpty().isSortedAccordingTo(Arrays::compareUnsigned);
    }

    /** Most lookups are of keys that runs hold, so that their caches fill, and no scan crosses a section before the end. */
    @ParameterizedTest
    @CsvSource({"12, 60000, 40", "13, 400000, 3000", "14, 50000000, 3000"})
    void cachedAndBulkReadsFollowEveryWrite(long seed, long memtableBytes, int spread) {
        random = new Random(seed);
        ExecutorService background = Executors.newSingleThreadExecutor();
        int shortReads = 0;
        try (RunStore store = new RunStore(folder, memtableBytes, background)) {
            for (int step = 1; step <= 12_000; step++) {
                byte[] row = Keys.inSpace(0, 1 + random.nextInt(2), number(spread));
                byte[] bare = Keys.inPartition(SPACE, number(spread), new byte[0]);
                switch (random.nextInt(8)) {
                    case 0, 1 -> write(store, row, random.nextInt(4) == 0 ? null : new byte[random.nextInt(90)]);
                    case 2 -> write(store, Keys.concat(bare, number(12)), random.nextBoolean() ? null : number(256));
                    case 3 -> assertThat(store.get(row)).isEqualTo(model.get(row));
                    case 4 -> updateSome(store, spread);
                    default -> shortReads += assertSameIfShort(store, bare) ? 1 : 0;
                }
                if (step % 2500 == 0) {
                    assertSameEntries(store, either(KeyRange.prefix(Keys.space(0, 1))));
                    store.checkpoint(new byte[0], namespace -> true);
                } else if (step % 2500 == 500) {
                    store.awaitFlush();
                }
            }
            assertSameEntries(store, KeyRange.ALL);
        }
        background.shutdown();
        assertThat(shortReads).isGreaterThan(500);
    }

    private byte[] number(int bound) {
        return ByteBuffer.allocate(4).putInt(random.nextInt(bound) * 0x9E3779B1).array();
    }

    private void updateSome(KeyValueStore store, int spread) {
        List<byte[]> keys = new ArrayList<>();
        for (int left = 1 + random.nextInt(20); left > 0; left--) {
            keys.add(
                    keys.isEmpty() || random.nextInt(4) > 0
                            ? Keys.inPartition(SPACE, number(spread), number(12))
                            : keys.get(random.nextInt(keys.size())));
        }
        store.updateAll(keys, (index, value) -> {
            assertThat(value).isEqualTo(model.get(keys.get(index)));
            return model.compute(keys.get(index), (key, old) -> random.nextBoolean() ? null : number(256));
        });
    }

    private boolean assertSameIfShort(KeyValueReader store, byte[] bare) {
        store.prefetchPartitions(List.of(bare));
        ShortPartition whole = store.readShort(bare);
        if (whole != null) {
            model.subMap(bare, KeyRange.pastPrefix(bare)).forEach((key, value) -> {
                Entry entry = whole.next();
                assertThat(Keys.concat(bare, entry.key())).isEqualTo(key);
                assertThat(entry.value()).isEqualTo(value);
            });
            assertThat(whole.hasNext()).isFalse();
        }
        return whole != null;
    }

    /** A join may probe an emptied partition for each row of its other side. */
    @ParameterizedTest
    @CsvSource({"true, 50000000", "false, 50000000", "false, 20000"})
    void anOverlayPassesAPartitionsManyTombstonesOnceAWrite(boolean areCommitted, long budgetBytes) {
        random = new Random(18);
        byte[] bare = Keys.inPartition(SPACE, new byte[1], new byte[0]);
        try (RunStore store = new RunStore(folder.resolve("state"), 1 << 30, Runnable::run);
                Overlay overlay = new Overlay(store, folder, budgetBytes)) {
            List<byte[]> keys = IntStream.range(0, 2000)
                    .mapToObj(i ->
                            Keys.concat(bare, ByteBuffer.allocate(4).putInt(i).array()))
                    .toList();
            keys.forEach(key -> write(store, key, new byte[1]));
            store.checkpoint(new byte[0], namespace -> true);
            store.awaitFlush();
            keys.forEach(key -> write(areCommitted ? store : overlay, key, null));
            write(overlay, keys.get(0), new byte[1]);
            assertSameEntries(overlay, KeyRange.prefix(bare));

            for (int step = 0; step < 100; step++) {
                write(overlay, Keys.concat(bare, number(6)), random.nextBoolean() ? null : number(256));
                assertThat(assertSameIfShort(overlay, bare)).isTrue();
                long skips = overlay.longSkips();
                assertThat(assertSameIfShort(overlay, bare)).isTrue();
                assertThat(overlay.longSkips()).isEqualTo(skips);
            }
            overlay.commitTo(store);
            write(store, keys.get(1), new byte[2]);
            write(overlay, Keys.inPartition(SPACE, new byte[2], new byte[0]), new byte[1]);
            assertThat(assertSameIfShort(overlay, bare)).isTrue();
        }
    }

    @Test
    void aNamespaceThatIsDroppedLeavesTheCacheToo() {
        byte[] bare = Keys.inPartition(SPACE, new byte[1], new byte[0]);
        try (RunStore store = new RunStore(folder, 1 << 30, Runnable::run)) {
            write(store, Keys.concat(bare, new byte[1]), new byte[] {7});
            store.checkpoint(new byte[0], namespace -> true);
            store.awaitFlush();
            assertThat(assertSameIfShort(store, bare)).isTrue();

            store.checkpoint(new byte[0], namespace -> false);
            store.awaitFlush();
            assertThat(store.readShort(bare)).isNull();
            assertThat(store.scan(KeyRange.ALL).next()).isNull();
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 4", "-1640531535, 1"})
    void rowsUnderScatteredKeysGoToDiskInLargerRuns(int stride, int runs) {
        try (RunStore store = new RunStore(folder, 300 << 20, Runnable::run)) {
            for (int i = 0; i < 700; i++) {
                byte[] key = Keys.inSpace(
                        0, 1, ByteBuffer.allocate(4).putInt(i * stride).array());
                assertThat(store.get(key)).isNull();
                store.put(key, new byte[100_000]);
                if (store.wantsOrderedFlushed()) {
                    store.flushOrdered();
                }
            }
            store.awaitFlush();
            assertThat(store.runs()).hasSizeBetween(runs, runs + 1);
        }
    }

    /** Keys of few distinct bytes share long starts, and many are the start of another. */
    @ParameterizedTest
    @CsvSource({"15, 2, 40", "16, 3, 9", "17, 256, 20"})
    void aMemtableIsSortedAsATreeMapIs(long seed, int alphabet, int longest) {
        random = new Random(seed);
        Memtable memtable = new Memtable();
        for (int i = 0; i < 20_000; i++) {
            byte[] suffix = new byte[random.nextInt(longest)];
            for (int at = 0; at < suffix.length; at++) {
                suffix[at] = (byte) (random.nextInt(alphabet) - 1);
            }
            byte[] key = Keys.inSpace(0, random.nextInt(2), suffix);
            memtable.put(key, suffix);
            model.put(key, suffix);
        }
        assertSortedAsTheModel(memtable);
    }

    /** The paths of a deep tree: each key shares nearly all of itself with all longer ones. */
    @Test
    void keysThatPartOneAtATimeAreSorted() {
        Memtable memtable = new Memtable();
        for (int depth = 300; depth > 0; depth--) {
            byte[] key = Keys.inSpace(0, 1, new byte[500 + 8 * depth]);
            memtable.put(key, new byte[0]);
            model.put(key, new byte[0]);
        }
        assertSortedAsTheModel(memtable);
    }

    private void assertSortedAsTheModel(Memtable memtable) {
        Cursor sorted = memtable.seal().sorted().get();
        model.forEach((key, value) ->
                assertThat(Arrays.equals(sorted.next().key(), key)).isTrue());
        assertThat(sorted.next()).isNull();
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
