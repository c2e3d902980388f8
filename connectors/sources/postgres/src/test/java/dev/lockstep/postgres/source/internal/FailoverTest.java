package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Finding;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.testing.ScratchPostgres;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A URL names a primary and its standby, and the store follows whichever is the primary. */
class FailoverTest {
    private static final PostgresTimeouts IMPATIENT =
            new PostgresTimeouts(Duration.ofMillis(100), Duration.ofSeconds(15), Duration.ofMillis(300));

    private ScratchPostgres first;
    private ScratchPostgres second;
    private Rig onFirst;
    private Rig onSecond;
    private String url;
    private MemoryStore store;

    private void startPair(int version) {
        first = ScratchPostgres.start(version, Map.of());
        onFirst = new Rig(first.createDatabase());
        onFirst.execute("CREATE TABLE entries (n int); ALTER TABLE entries REPLICA IDENTITY FULL");
        second = first.startStandby(Map.of());
        onSecond = new Rig(second.database(onFirst.database.name()));
        url = onFirst.database.urlOn(first, second);
        store = onFirst.store("entries");
        onFirst.source(onFirst.database.urlOn(second, first)).run(store, true);
    }

    @AfterEach
    void stop() {
        onFirst.afterEach(null);
        second.close();
        first.close();
    }

    private Rig.Following follow() {
        return onFirst.follow(onFirst.source(url, IMPATIENT), store);
    }

    /** Adds an entry, and waits until the store has exactly these. The table has no key, so a repeat would show. */
    private void add(Rig primary, int entry, int... all) {
        primary.execute("INSERT INTO entries VALUES (" + entry + ")");
        Rig.eventually(() -> assertThat(store.rows(0).stream().mapToInt(row -> Integer.parseInt(row.get(0))))
                .containsExactlyInAnyOrderElementsOf(IntStream.of(all).boxed().toList()));
    }

    private void awaitProblem(String part) {
        Rig.eventually(
                () -> assertThat(store.monitor().read().problem().orElse("")).contains(part));
    }

    private List<String> advice(String source) {
        List<Finding> findings = onFirst.source(source).catalog().orElseThrow().examine(List.of());
        assertThat(findings).noneMatch(Finding::blocks);
        return findings.stream().map(Finding::report).toList();
    }

    private static void holdLogBackFor(Rig server, String slot) {
        server.execute("ALTER SYSTEM SET synchronized_standby_slots = '" + slot + "'");
        server.execute("SELECT pg_reload_conf()");
    }

    private static List<String> logicalSlots(Rig rig) {
        return rig.database.column("SELECT slot_name FROM pg_replication_slots WHERE slot_type = 'logical'");
    }

    @Test
    void withASyncedSlotNothingIsLostOrRepeatedAndTheOldPrimaryIsNeverFollowedAgain() {
        startPair(17);
        assertThat(advice(url))
                .satisfiesExactly(
                        primary -> assertThat(primary).contains("synchronized_standby_slots"),
                        standby -> assertThat(standby)
                                .contains("SET sync_replication_slots = on", ":" + second.port() + "/"));
        assertThat(advice(onFirst.database.url())).anyMatch(line -> line.contains("hot_standby_feedback"));
        holdLogBackFor(onFirst, second.standbySlot());
        assertThat(onFirst.database.column("SELECT failover FROM pg_replication_slots WHERE slot_type = 'logical'"))
                .containsExactly("t");
        // As a release without failover slots has left it.
        try (PostgresSession replication =
                PostgresSession.openForReplication(PostgresAddress.parse(onFirst.database.url()))) {
            replication.execute(
                    "ALTER_REPLICATION_SLOT " + ReplicationSlot.nameOf(store.storeId()) + " (FAILOVER false)");
        }

        Rig.Following following = follow();
        add(onFirst, 1, 1);
        second.syncSlots(first);
        add(onFirst, 2, 1, 2);
        following.stop();
        onFirst.execute("INSERT INTO entries VALUES (3)");
        second.awaitReplayOf(first);
        following = follow();
        onFirst.awaitStreaming();
        first.crash();
        awaitProblem("it is a standby");
        holdLogBackFor(onSecond, second.standbySlot());
        second.promote();
        onFirst.awaitNotice("lists " + second.standbySlot() + ", which no standby is reading");
        holdLogBackFor(onSecond, "");
        add(onSecond, 4, 1, 2, 3, 4);

        second.crash();
        first.start();
        onFirst.execute("INSERT INTO entries VALUES (-1)");
        awaitProblem("former primary");
        following.stop();
        assertThat(Rig.refusal(
                        ErrorCode.SOURCE_UNAVAILABLE, () -> onFirst.source(url).run(store, true)))
                .hasMessageContaining("former primary");
        second.start();
        following = follow();
        add(onSecond, 5, 1, 2, 3, 4, 5);

        Rig.eventually(() -> assertThat(logicalSlots(onFirst)).isEmpty());
        following.stop();
        assertThat(store.repairs).isEmpty();
        assertThat(store.flushed()).hasSize(6);
    }

    @Test
    void withoutOneTheTablesAreRepairedAndNoSlotStaysBehind() {
        startPair(15);
        assertThat(advice(url)).singleElement().asString().contains("before version 17");
        Rig.Following following = follow();
        add(onFirst, 1, 1);

        // The old primary goes on running, with a transaction that the new one lacks.
        second.awaitReplayOf(first);
        second.shutDown();
        add(onFirst, 2, 1, 2);
        onFirst.execute("SELECT pg_drop_replication_slot('" + second.standbySlot() + "')");
        second.start();
        second.promote();
        add(onSecond, 3, 1, 3);
        assertThat(store.repairs)
                .singleElement()
                .matches(repair -> repair.cause().contains("timeline 2"));
        Rig.eventually(() -> assertThat(logicalSlots(onFirst)).isEmpty());

        // A planned switchover leaves the slot in a server that is a standby from then on.
        first.close();
        following.stop();
        first = second.startStandby(Map.of());
        Rig onThird = new Rig(first.database(onFirst.database.name()));
        url = onFirst.database.urlOn(second, first);
        following = follow();
        add(onSecond, 4, 1, 3, 4);
        second.shutDown();
        first.promote();
        second.startAsStandbyOf(first);
        add(onThird, 5, 1, 3, 4, 5);
        Rig.eventually(() -> assertThat(logicalSlots(onSecond)).isEmpty());
        following.stop();
        assertThat(store.repairs).hasSize(2);
    }
}
