package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.postgres.source.internal.slot.SlotPreview;
import dev.lockstep.testing.ScratchPostgres;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A store whose slot cannot give what it needs next takes a new slot and repairs its tables, with no command. */
class LostSlotTest {
    private static final String DROP_SLOT =
            "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database()";

    @RegisterExtension
    final Rig rig = new Rig();

    private MemoryStore store;
    private String name;

    /** Passes every handler that could tidy up, as the death of the process would. */
    private static final class Killed extends Error {
        private static final long serialVersionUID = 1;
    }

    @BeforeEach
    void capture() {
        rig.execute("""
                CREATE TABLE notes (id serial PRIMARY KEY); INSERT INTO notes DEFAULT VALUES;
                CREATE TABLE tags (tag text PRIMARY KEY); INSERT INTO tags VALUES ('a')""");
        store = rig.capture("notes", "tags");
        name = ReplicationSlot.nameOf(store.storeId());
    }

    private void addNote() {
        rig.execute("INSERT INTO notes DEFAULT VALUES");
    }

    private void assertRepaired(MemoryStore repaired, String cause) {
        addNote();
        repaired.repairs.clear();

        rig.assertMirrored(rig.catchUp(repaired));

        assertThat(repaired.repairs)
                .hasSize(2)
                .allMatch(repair -> repair.cause().contains(cause), cause);
        assertThat(repaired.tables()).hasSize(2);
        assertThat(rig.attachments()).containsExactly(name, name);
    }

    @Test
    void eachKindOfLossIsRepairedOnce() {
        rig.execute(DROP_SLOT);
        assertRepaired(store, "slot is gone");

        rig.execute("DROP PUBLICATION " + name);
        assertRepaired(store, "publication is gone");

        MemoryStore backup = store.recovered();
        addNote();
        rig.catchUp(store);
        assertRepaired(backup, "ahead of the store");
        assertRepaired(store, "ahead of the store");

        store.repairs.clear();
        addNote();
        rig.assertMirrored(rig.catchUp(store));
        assertThat(store.repairs).isEmpty();
    }

    @Test
    void aRunningStoreGoesOnAfterItsPublicationIsDropped() {
        Rig.Following following = rig.follow(store);
        rig.awaitStreaming();

        rig.execute("DROP PUBLICATION " + name);
        addNote();

        Rig.eventually(() -> assertThat(store.rows(0)).hasSize(2));
        addNote();
        Rig.eventually(() -> assertThat(store.rows(0)).hasSize(3));
        following.stop();
        assertThat(rig.attachments()).containsExactly(name, name);
    }

    @Test
    void aKillAtAnyStepOfTheRepairLeavesOneSlotAndTheRightRows() {
        rig.execute(DROP_SLOT);
        int kills = 0;
        for (int step = 1; store.flushed().size() == 1; step++) {
            AtomicInteger left = new AtomicInteger(step);
            MemoryStore doomed = store;
            doomed.beforeChange = doomed.beforeFlush = () -> {
                if (left.decrementAndGet() <= 0) {
                    throw new Killed();
                }
            };
            rig.execute("UPDATE notes SET id = id + 100");
            assertThatThrownBy(() -> rig.source().run(doomed, false)).isInstanceOf(Killed.class);
            kills++;
            store = doomed.recovered();
        }

        addNote();
        rig.assertMirrored(rig.catchUp(store));
        assertThat(kills).isGreaterThan(2);
        assertThat(store.tables()).hasSize(2);
        assertThat(rig.attachments()).containsExactly(name, name);
    }

    @Test
    void waitsWithoutATimeoutEndWhenTheServerIsLostThoughTheirConnectionsStayOpen() {
        WalPosition start = WalPosition.parse(store.position().orElseThrow());
        PostgresAddress address = PostgresAddress.parse(rig.database.url());
        try (PostgresSession session = PostgresSession.open(address);
                PostgresSession waiting = PostgresSession.open(address)) {
            SlotPreview preview = new SlotPreview(rig.context(store), session);
            session.abort();

            Rig.refusal(ErrorCode.SOURCE_UNAVAILABLE, () -> preview.read(start, Long.MAX_VALUE));

            ScratchPostgres.shared()
                    .database("postgres")
                    .execute("ALTER DATABASE " + rig.database.name() + " ALLOW_CONNECTIONS false");
            Rig.refusal(
                    ErrorCode.SOURCE_UNAVAILABLE,
                    () -> waiting.queryWithoutTimeout("SELECT pg_sleep(600)", row -> true, new StopSignal(), () -> {}));
        }
    }

    @Test
    void aTableThatWasDroppedMeanwhileFailsAlone() {
        rig.execute(DROP_SLOT);
        rig.execute("DROP TABLE tags");
        addNote();

        rig.catchUp(store);

        assertThat(store.refusals).containsOnlyKeys(1);
        assertThat(store.rows(0)).hasSize(2);
    }

    @Test
    void theRepairFollowsAMigrationInTheGapAndWaitsForOneThatIsUnderWay() {
        rig.execute(DROP_SLOT);
        rig.execute("""
                ALTER TABLE notes RENAME TO memos; ALTER TABLE memos RENAME id TO number; ALTER TABLE memos ALTER number TYPE bigint;
                INSERT INTO memos VALUES (5000000000);
                DROP PUBLICATION %s; ALTER TABLE tags SET UNLOGGED; INSERT INTO tags VALUES ('b')""".formatted(name));

        Rig.Following following = rig.follow(store);
        rig.awaitNotice("unlogged");
        assertThat(store.rows(0)).containsExactly(List.of("1"), List.of("5000000000"));
        rig.execute("ALTER TABLE tags SET LOGGED");

        Rig.eventually(() -> assertThat(store.rows(1)).containsExactly(List.of("a"), List.of("b")));
        following.stop();
        assertThat(store.refusals).isEmpty();
    }

    @Test
    void aCopyOfTheStoreCannotTakeTheSlotWhileItsSnapshotIsCopied() {
        MemoryStore copy = store.recovered();
        rig.execute(DROP_SLOT);
        store.beforeChange = () -> {
            store.beforeChange = () -> {};
            assertThat(Rig.refusal(ErrorCode.SLOT_BUSY, () -> rig.catchUp(copy)))
                    .hasMessageContaining("snapshot");
        };

        assertRepaired(store, "slot is gone");

        assertThat(copy.position()).isPresent();
        assertThat(copy.repairs).isEmpty();
    }

    @Test
    void aSlotThatIsLostDuringEverySnapshotEndsTheRunUntilThatStops() {
        rig.execute(DROP_SLOT);
        store.beforeChange = () -> rig.execute(DROP_SLOT);

        assertThat(Rig.refusal(ErrorCode.SLOT_LOST, () -> rig.source().run(store, false)))
                .hasMessageContaining("3 new snapshots");

        store.beforeChange = () -> {};
        assertRepaired(store, "slot is gone");
    }

    @Test
    void aVisitToAStagingCopyChangesNothingInTheOriginalAndIsRepairedOnReturn() {
        String slots =
                "SELECT slot_name || confirmed_flush_lsn FROM pg_replication_slots WHERE database = current_database()";
        List<String> before = rig.database.column(slots);
        try (ScratchPostgres server = ScratchPostgres.start(Map.of())) {
            Rig staging = new Rig(server.createDatabase());
            restoreDumpTo(staging);
            staging.execute("UPDATE tags SET tag = 'masked'");

            staging.assertMirrored(staging.catchUp(store));
            assertThat(staging.notices).anyMatch(notice -> notice.contains("drop the replication slot " + name));
            staging.source().detach(store.storeId());
        }
        assertThat(rig.database.column(slots)).isEqualTo(before);
        assertThat(rig.published()).containsExactly("notes", "tags");

        assertRepaired(store, "dump");
    }

    private void restoreDumpTo(Rig other) {
        ScratchPostgres server = ScratchPostgres.shared();
        String dump = server.dataFolder().resolve(rig.database.name() + ".dump").toString();
        server.run("pg_dump", "-Fc", "-f", dump, rig.database.url());
        server.run("pg_restore", "-d", other.database.url(), dump);
    }

    @Test
    void aDumpIsFollowedByNameOnceItsOriginalIsGone() {
        Rig restored = new Rig();
        restoreDumpTo(restored);
        restored.execute("DELETE FROM notes; INSERT INTO tags VALUES ('b')");
        Rig.refusal(ErrorCode.SOURCE_MISMATCH, () -> restored.catchUp(store));
        restored.execute("DROP DATABASE " + rig.database.name() + " WITH (FORCE)");

        // The store has given up its position, and a stop takes the new slot away again.
        PostgresSource stopped = restored.source();
        store.beforeChange = stopped::stop;
        stopped.run(store, true);
        store.beforeChange = () -> {};
        assertThat(store.position()).isEmpty();
        Rig.refusal(ErrorCode.SOURCE_MISMATCH, () -> new Rig().catchUp(store));

        restored.catchUp(store);
        restored.execute("INSERT INTO tags VALUES ('c')");
        restored.assertMirrored(restored.catchUp(store));
        assertThat(store.repairs).hasSize(2).allMatch(repair -> repair.cause().contains("dump"));
        assertThat(store.rows(1)).hasSize(3);
    }
}
