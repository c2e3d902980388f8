package dev.lockstep.transaction.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.transaction.internal.kv.Entry;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlowTransactionTest {
    private static final int TABLE = 0;
    private static final int VIEW = 1;
    private static final int NODE = 1;
    private static final byte[] GROUP = bytes("group");

    @TempDir
    Path folder;

    private Storage storage;

    @BeforeEach
    void open() {
        storage = new Storage(folder, 1 << 20, Runnable::run, 0);
    }

    @AfterEach
    void close() {
        storage.close();
    }

    @Test
    void sourceRowsAreReadAtTheEventsVersionAndStateAtTheLatestBothUnderPendingWrites() {
        commitVersion("a=1", "b=1", "c=1");
        commitVersion("a=2", "b=", "d=2");
        try (FlowTransaction later = storage.begin(VIEW, 2)) {
            later.state(NODE).set(GROUP, bytes("x"), bytes("written at version 2"));
            later.state(NODE).set(GROUP, bytes("y"), bytes("to be removed"));
            later.commit();
        }

        try (FlowTransaction transaction = storage.begin(VIEW, 1)) {
            SourceRows rows = transaction.source(TABLE);
            NodeState state = transaction.state(NODE);
            assertThat(rows(rows.all())).containsExactly("a=1", "b=1", "c=1");
            assertThat(entries(state.scan(GROUP))).containsExactly("x=written at version 2", "y=to be removed");

            write(rows, "c=", "e=pending");
            state.remove(GROUP, bytes("y"));
            state.set(GROUP, bytes("z"), bytes("pending"));
            assertThat(rows(rows.all())).containsExactly("a=1", "b=1", "e=pending");
            assertThat(entries(state.scan(GROUP))).containsExactly("x=written at version 2", "z=pending");

            transaction.updateVersion(2);
            assertThat(rows(rows.all())).containsExactly("a=2", "d=2", "e=pending");
            assertThat(rows.contains(bytes("b"))).isFalse();
            assertThat(state.contains(GROUP, bytes("z"))).isTrue();

            transaction.discard();
            assertThat(rows(rows.all())).containsExactly("a=2", "c=1", "d=2");
            assertThat(entries(state.scan(GROUP))).containsExactly("x=written at version 2", "y=to be removed");
        }
    }

    @Test
    void prefixesAndRangesGoEitherWay() {
        commitVersion("aa=1", "ab=2", "b=3", "c=4");
        try (FlowTransaction transaction = storage.begin(VIEW, 1)) {
            SourceRows rows = transaction.source(TABLE);
            write(rows, "ac=5");
            NodeState state = transaction.state(NODE);
            Stream.of("1", "2", "3").forEach(suffix -> state.set(GROUP, bytes(suffix), bytes("")));
            state.set(bytes("group2"), bytes("2"), bytes("elsewhere"));

            assertThat(rows(rows.prefix(bytes("a")))).containsExactly("aa=1", "ab=2", "ac=5");
            assertThat(rows(rows.range(bytes("ab"), bytes("c")))).containsExactly("ab=2", "ac=5", "b=3");
            assertThat(rows(rows.reverseRange(bytes("ac"), null))).containsExactly("c=4", "b=3", "ac=5");
            assertThat(entries(state.range(GROUP, bytes("2"), null))).containsExactly("2=", "3=");
            assertThat(entries(state.reverseRange(GROUP, bytes(""), bytes("3"))))
                    .containsExactly("2=", "1=");
        }
    }

    @Test
    void clearingReachesOneNodeOrOneOwnerAndNoFurther() {
        try (FlowTransaction mine = storage.begin(VIEW, 0);
                FlowTransaction theirs = storage.begin(VIEW + 1, 0)) {
            Stream.of(mine.state(1), mine.state(2), theirs.state(1))
                    .forEach(state -> state.set(GROUP, GROUP, bytes("kept")));
            mine.commit();
            theirs.commit();

            mine.state(1).clear();
            assertThat(load(mine.state(1))).isEqualTo("created");
            assertThat(load(mine.state(2))).isEqualTo("kept");

            mine.clearState();
            mine.commit();
            assertThat(load(mine.state(2))).isEqualTo("created");
            assertThat(load(theirs.state(1))).isEqualTo("kept");
        }
    }

    @Test
    void theLogHoldsEachVersionsNetChangesWithTheirOldRows() {
        commitVersion("a=1", "b=1");
        commitVersion("a=2", "a=3", "b=1", "c=1", "c=");
        commitVersion("b=");
        storage.sync();

        List<String> logged = new ArrayList<>();
        try (VersionedChanges changes = storage.changes(TABLE, 1, 3)) {
            for (Change change = changes.next(); change != null; change = changes.next()) {
                logged.add(changes.version() + ": " + text(change.before()) + " > " + text(change.after()));
            }
        }
        assertThat(logged).containsExactly("2: 1 > 3", "3: 1 > null");
    }

    @Test
    void everyVersionSinceTheHorizonStaysReadableAcrossCheckpointsAndCrashes() {
        Random random = new Random(1);
        List<List<String>> history = new ArrayList<>(List.of(List.of()));
        TreeMap<String, String> table = new TreeMap<>();
        int horizon = 0;
        for (int version = 1; version <= 120; version++) {
            String key = "k" + random.nextInt(6);
            String write = key + "=" + (random.nextInt(3) == 0 ? "" : version);
            commitVersion(write);
            table.compute(key, (unused, old) -> write.endsWith("=") ? null : write);
            history.add(List.copyOf(table.values()));
            if (version % 10 == 0) {
                horizon = Math.max(horizon, version - random.nextInt(25));
                storage.checkpoint(horizon, new LiveNamespaces(Set.of(0, 1), Set.of(1, 2)));
            }
            if (version % 17 == 0) {
                storage.sync();
                commitVersion("lost=never synced");
                close();
                open();
            }
            for (int old = horizon; old <= version; old++) {
                try (FlowTransaction transaction = storage.begin(old)) {
                    assertThat(rows(transaction.source(TABLE).all()))
                            .as("%d at %d", old, version)
                            .isEqualTo(history.get(old));
                }
            }
        }
        long swept = horizon - 1L;
        assertThatThrownBy(() -> storage.begin(swept)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void historyThatNobodyHasReadYetSurvivesSweepsAndCheckpoints() {
        Random random = new Random(2);
        List<TreeMap<String, String>> history = new ArrayList<>(List.of(new TreeMap<>()));
        int horizon = 0;
        for (int version = 1; version <= 3000; version++) {
            String key = "k" + random.nextInt(6);
            String write = key + "=" + (random.nextInt(3) == 0 ? "" : version + "x".repeat(random.nextInt(900)));
            commitVersion(write);
            history.add(new TreeMap<>(history.get(version - 1)));
            history.get(version).compute(key, (unused, old) -> write.endsWith("=") ? null : write);
            if (random.nextInt(150) == 0) {
                horizon = Math.max(horizon, version - random.nextInt(60));
                storage.forgetHistoryBefore(horizon);
            }
            if (random.nextInt(400) == 0) {
                storage.checkpoint(horizon, new LiveNamespaces(Set.of(TABLE), Set.of()));
                close();
                open();
            }
            if (random.nextInt(60) == 0) {
                int old = horizon + random.nextInt(version - horizon + 1);
                try (FlowTransaction transaction = storage.begin(old)) {
                    if (random.nextBoolean()) {
                        StoredRow row = transaction.source(TABLE).get(bytes(key));
                        assertThat(row == null ? null : key + "=" + text(row.row()))
                                .isEqualTo(history.get(old).get(key));
                    } else {
                        assertThat(rows(transaction.source(TABLE).all()))
                                .containsExactlyElementsOf(history.get(old).values());
                    }
                }
            }
        }
    }

    @Test
    void aLargeOldRowBypassesTheBufferOfHistoryAndIsReadAndSweptLikeTheOthers() {
        storage.close();
        storage = new Storage(folder, 64 << 20, Runnable::run, 0);
        List<String> versions = List.of("a=1", "a=" + "2".repeat(1_500_000), "a=3", "a=4");
        versions.forEach(this::commitVersion);
        assertThat(storage.wantsHistoryForgotten()).isFalse();

        for (int horizon = 1; horizon <= versions.size(); horizon++) {
            storage.forgetHistoryBefore(horizon);
            for (int version = horizon; version <= versions.size(); version++) {
                try (FlowTransaction transaction = storage.begin(version)) {
                    assertThat(rows(transaction.source(TABLE).all())).containsExactly(versions.get(version - 1));
                }
            }
        }
    }

    @Test
    void additionsUnderLargeKeysCountLikeTheOthers() {
        storage.close();
        storage = new Storage(folder, 64 << 20, Runnable::run, 0);
        String large = "x".repeat(100_000);
        try (FlowTransaction transaction = storage.begin(VIEW, 0)) {
            NodeState state = transaction.state(0);
            state.add(bytes("p10"), bytes("small"), 1);
            state.add(bytes("p10"), bytes(large), 3);
            state.add(bytes("p10"), bytes(large), -1);
            state.add(bytes("p10"), bytes("small"), 4);
            transaction.commit();
            assertThat(counts(transaction)).isEqualTo(Map.of("0p10small", 5L, "0p10" + large, 2L));
        }
    }

    @Test
    void additionsToCountsAreReadCommittedAndDiscardedLikeOtherWrites() {
        Random random = new Random(3);
        Map<String, Long> committed = new TreeMap<>();
        for (int round = 0; round < 60; round++) {
            Map<String, Long> pending = new TreeMap<>(committed);
            try (FlowTransaction transaction = storage.begin(VIEW, 0)) {
                for (int left = random.nextInt(2000); left > 0; left--) {
                    int node = random.nextInt(2);
                    String partition = "p" + (10 + random.nextInt(30));
                    String suffix = "s" + random.nextInt(6);
                    long amount = pending.containsKey(node + partition + suffix) && random.nextBoolean() ? -1 : 1;
                    transaction.state(node).add(bytes(partition), bytes(suffix), amount);
                    pending.merge(
                            node + partition + suffix, amount, (old, more) -> old + more == 0 ? null : old + more);
                    if (random.nextInt(500) == 0) {
                        assertThat(counts(transaction)).isEqualTo(pending);
                    }
                }
                if (round % 4 > 0) {
                    transaction.commit();
                    committed = pending;
                }
            }
            if (round % 10 == 0) {
                storage.checkpoint(0, new LiveNamespaces(Set.of(), Set.of(VIEW)));
                storage.awaitCheckpoint();
            }
            try (FlowTransaction transaction = storage.begin(VIEW, 0)) {
                assertThat(counts(transaction)).isEqualTo(committed);
            }
        }
    }

    private static Map<String, Long> counts(FlowTransaction transaction) {
        Map<String, Long> counts = new TreeMap<>();
        for (int node = 0; node < 2; node++) {
            for (int partition = 10; partition < 40; partition++) {
                String place = node + "p" + partition;
                transaction
                        .state(node)
                        .scan(bytes("p" + partition))
                        .forEachRemaining(entry ->
                                counts.put(place + text(entry.key()), new ByteSource(entry.value()).getUnsigned()));
            }
        }
        return counts;
    }

    @Test
    void aCountThatOverflowsFailsItsAdditionAndNotTheCommit() {
        try (FlowTransaction transaction = storage.begin(VIEW, 0)) {
            transaction.state(NODE).add(GROUP, GROUP, 1L << 62);
            transaction.commit();
            assertThatThrownBy(() -> transaction.state(NODE).add(GROUP, GROUP, 1L << 62))
                    .isInstanceOf(ArithmeticException.class);
        }
    }

    @Test
    void aLogThatLacksAPublishedVersionIsDamaged() {
        commitVersion("a=1");
        storage.sync();
        storage.close();

        assertThatThrownBy(() -> new Storage(folder, 1 << 20, Runnable::run, 2))
                .hasMessageContaining("entry 2 is missing");
    }

    private void commitVersion(String... writes) {
        try (FlowTransaction transaction = storage.begin(storage.lastCommit().version())) {
            write(transaction.source(TABLE), writes);
            transaction.commitVersion(
                    new Commit(transaction.version() + 1, "shop", null, Instant.EPOCH, Instant.EPOCH, Map.of()));
        }
    }

    /** "key=row" sets a row, and "key=" removes it. */
    private static void write(SourceRows rows, String... writes) {
        for (String write : writes) {
            String[] parts = write.split("=", 2);
            if (parts[1].isEmpty()) {
                rows.remove(bytes(parts[0]));
            } else {
                rows.set(new StoredRow(bytes(parts[0]), bytes(parts[1]), 1));
            }
        }
    }

    private static String load(NodeState state) {
        return state.loadOrCreate(GROUP, GROUP, stored -> text(stored.getRemaining()), () -> "created");
    }

    private static List<String> rows(Iterator<StoredRow> rows) {
        List<String> all = new ArrayList<>();
        rows.forEachRemaining(row -> all.add(text(row.key()) + "=" + text(row.row())));
        return all;
    }

    private static List<String> entries(Iterator<Entry> entries) {
        List<String> all = new ArrayList<>();
        entries.forEachRemaining(entry -> all.add(text(entry.key()) + "=" + text(entry.value())));
        return all;
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    private static String text(byte[] bytes) {
        return bytes == null ? null : new String(bytes, UTF_8);
    }
}
