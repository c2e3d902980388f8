package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.ddl.CatalogWatch;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.postgres.source.internal.snapshot.ExportedSnapshot;
import dev.lockstep.postgres.source.internal.stream.RecordAssembler;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.testing.ScratchPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Whatever stops a run, the next one loses nothing and repeats nothing, or refuses to go on. */
class RecoveryTest {
    private static final String NOTES = "CREATE TABLE notes (id int PRIMARY KEY); INSERT INTO notes VALUES (1), (2)";

    @RegisterExtension
    final Rig rig = new Rig();

    /** Passes every handler that could tidy up, as the death of the process would. */
    private static final class Killed extends Error {
        private static final long serialVersionUID = 1;
    }

    private static Runnable killAt(int call) {
        AtomicInteger calls = new AtomicInteger();
        return () -> {
            if (calls.incrementAndGet() >= call) {
                throw new Killed();
            }
        };
    }

    @Test
    void killsUnderLoadLoseAndRepeatNothing() {
        rig.execute("""
                CREATE TABLE entries (writer int, n int, side int);
                ALTER TABLE entries REPLICA IDENTITY FULL;
                INSERT INTO entries VALUES (0, 0, 1), (0, 0, -1)""");
        MemoryStore store = rig.store("entries");
        Writers writers = new Writers(rig, """
                INSERT INTO entries VALUES (%1$d, %2$d, 1);
                SELECT pg_sleep(random() / 25);
                INSERT INTO entries VALUES (%1$d, %2$d, -1)""");
        try (writers) {
            for (int round = 0; round < 7; round++) {
                MemoryStore doomed = store;
                if (round % 2 == 0) {
                    doomed.beforeChange = killAt(2 + round * 17);
                } else {
                    doomed.beforeFlush = killAt(round * round);
                }
                assertThatThrownBy(() -> rig.source().run(doomed, false)).isInstanceOf(Killed.class);
                store = doomed.recovered();
            }
        }

        rig.assertMirrored(rig.catchUp(store));
        List<Integer> sizes = store.flushed().stream()
                .map(version -> version.rows().get(0).size())
                .toList();
        assertThat(sizes)
                .hasSizeGreaterThan(1)
                .isEqualTo(IntStream.range(0, sizes.size())
                        .mapToObj(i -> sizes.get(0) + 2 * i)
                        .toList());
    }

    @Test
    void aRunThatFollowsSurvivesACrashAndOutlastsAnyOutage() {
        List<String> notices;
        Rig.Following following;
        try (ScratchPostgres server = ScratchPostgres.start(Map.of())) {
            Rig own = new Rig(server.createDatabase());
            own.execute(NOTES);
            MemoryStore store = own.capture("notes");
            following = own.follow(store);
            own.execute("INSERT INTO notes VALUES (3)");
            Rig.eventually(() -> own.assertMirrored(store));
            server.crashAndRestart();
            own.execute("INSERT INTO notes VALUES (4)");

            Rig.eventually(() -> own.assertMirrored(store));
            assertThat(store.flushed()).hasSize(3);
            assertThat(own.notices).anyMatch(notice -> notice.startsWith("Reconnecting"));
            following.stop();

            PostgresTimeouts impatient =
                    new PostgresTimeouts(Duration.ofMillis(300), Duration.ofSeconds(5), Duration.ofMillis(300));
            following = own.follow(own.source(own.database.url(), impatient), store);
            own.awaitStreaming();
            notices = own.notices;
            notices.clear();
        }
        Rig.eventually(() -> assertThat(notices)
                .filteredOn(notice -> notice.startsWith("Reconnecting"))
                .hasSizeGreaterThan(2));
        assertThat(following.run()).isNotDone();
        following.stop();
    }

    @Test
    void aRunUntilIdleGivesUpOnALongOutage() {
        try (ScratchPostgres server = ScratchPostgres.start(Map.of())) {
            Rig own = new Rig(server.createDatabase());
            own.execute(NOTES);
            MemoryStore store = own.capture("notes");
            store.beforeFlush = server::close;
            PostgresTimeouts impatient =
                    new PostgresTimeouts(Duration.ofMillis(300), Duration.ofSeconds(5), Duration.ofMillis(300));

            Rig.refusal(
                    ErrorCode.SOURCE_UNAVAILABLE,
                    () -> own.source(own.database.url(), impatient).run(store, true));
            assertThat(own.notices).anyMatch(notice -> notice.startsWith("Reconnecting"));
        }
    }

    @Test
    void aConnectionLostInsideATransactionStartsItAgain() {
        rig.execute("CREATE TABLE readings (n int, body text); ALTER TABLE readings REPLICA IDENTITY FULL");
        MemoryStore store = rig.capture("readings");
        rig.execute("INSERT INTO readings SELECT n, repeat('x', 20000) FROM generate_series(1, 3000) n");
        store.beforeChange = () -> {
            store.beforeChange = () -> {};
            rig.execute(
                    "SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE database = current_database()");
        };

        assertThat(rig.catchUp(store).flushed()).hasSize(2);
        assertThat(store.flushed().get(1).rows().get(0)).hasSize(3000);
        assertThat(rig.notices).anyMatch(notice -> notice.startsWith("Reconnecting"));
    }

    @Test
    void aRedeliveredTransactionIsDropped() {
        rig.execute(NOTES);
        MemoryStore store = rig.capture("notes");
        WalPosition atSnapshot = WalPosition.parse(store.position().orElseThrow());
        String slot = ReplicationSlot.nameOf(store.storeId());
        rig.execute("SELECT pg_copy_logical_replication_slot('" + slot + "', '" + slot + "_copy')");
        rig.execute("INSERT INTO notes VALUES (3)");
        rig.catchUp(store);
        rig.execute("INSERT INTO notes VALUES (4)");

        try (PostgresSession session = PostgresSession.open(PostgresAddress.parse(rig.database.url()))) {
            CatalogWatch watch = new CatalogWatch(rig.context(store), session);
            RecordAssembler assembler = new RecordAssembler(
                    WalPosition.parse(store.position().orElseThrow()),
                    List.of(new PostgresFollowedTables(rig.context(store), session, watch)));
            Rig.stream(session, slot + "_copy", atSnapshot, assembler, store);
        }
        rig.assertMirrored(store);
        assertThat(store.flushed()).hasSize(3);
    }

    @Test
    void aChangeThatContradictsTheStoreHasItsTableRepairedAloneAndKeepsThoseBefore() {
        rig.execute(NOTES + "; CREATE TABLE other (id int PRIMARY KEY)");
        MemoryStore store = rig.capture("notes", "other");
        store.truncate(0);
        store.commit("local", null, store.position().orElseThrow());
        rig.execute("INSERT INTO notes VALUES (3)");
        String xid = rig.commit(
                "INSERT INTO other VALUES (1); INSERT INTO notes VALUES (4); DELETE FROM notes WHERE id = 1");

        rig.assertMirrored(rig.catchUp(store));
        assertThat(store.repairs).singleElement().satisfies(repair -> {
            assertThat(repair.table()).isZero();
            assertThat(repair.cause()).contains("transaction " + xid);
            assertThat(store.rows(store.flushed().get(repair.versions() - 1), 0))
                    .containsExactly(List.of("3"));
        });
    }

    @Test
    void anotherDatabaseOrKindOfSourceIsRefused() {
        rig.execute(NOTES);
        MemoryStore store = rig.capture("notes");
        PostgresSource other =
                rig.source(ScratchPostgres.shared().createDatabase().url());
        Rig.refusal(ErrorCode.SOURCE_MISMATCH, () -> other.run(store, true));
        Rig.refusal(ErrorCode.SOURCE_MISMATCH, () -> other.detach(store.storeId()));

        MemoryStore fromFile = rig.store("notes");
        fromFile.beginSnapshot(fromFile.wanted());
        fromFile.commitSnapshot(Instant.EPOCH, "file:12");
        Rig.refusal(ErrorCode.SOURCE_MISMATCH, () -> rig.catchUp(fromFile));
    }

    @Test
    void aStoreStartsOverFromANewSlotEvenInAnotherDatabase() {
        rig.execute(NOTES);
        MemoryStore store = rig.capture("notes");
        rig.execute("INSERT INTO notes VALUES (3)");
        store.startOver();
        rig.assertMirrored(rig.catchUp(store));
        assertThat(store.flushed()).hasSize(2);

        Rig other = new Rig();
        other.execute("CREATE TABLE notes (id int PRIMARY KEY); INSERT INTO notes VALUES (7)");
        store.startOver();
        other.catchUp(store);
        other.execute("INSERT INTO notes VALUES (8)");
        other.assertMirrored(other.catchUp(store));

        String name = ReplicationSlot.nameOf(store.storeId());
        assertThat(other.notices).anyMatch(notice -> notice.contains("DROP PUBLICATION " + name));
        assertThat(rig.attachments()).containsExactly(name);
    }

    @Test
    void aBusySlotIsWaitedForAndCannotBeDetached() {
        rig.execute(NOTES);
        MemoryStore store = rig.capture("notes");
        Rig.Following holder = rig.follow(store);
        rig.awaitStreaming();
        Rig.refusal(ErrorCode.SLOT_BUSY, () -> rig.source().detach(store.storeId()));
        Rig.refusal(ErrorCode.SLOT_BUSY, () -> rig.catchUp(store.recovered()));

        // The first reader lets go only when the second says that it is waiting.
        PostgresSource patient = PostgresSource.of(rig.database.url(), Map.of(), notice -> holder.stop());
        patient.run(new MemoryStore(store.storeId(), store.relations()), true);

        String name = ReplicationSlot.nameOf(store.storeId());
        assertThat(patient.detach(store.storeId())).containsExactly("replication slot " + name, "publication " + name);
        assertThat(patient.detach(store.storeId())).isEmpty();
        assertThat(rig.attachments()).isEmpty();
    }

    @Test
    void aStopWhileTheSlotWaitsForAnOpenTransactionLeavesNothing() throws SQLException {
        rig.execute(NOTES);
        try (Connection open = rig.database.connect();
                Statement statement = open.createStatement()) {
            statement.execute("BEGIN; INSERT INTO notes VALUES (3)");
            Rig.Following following = rig.follow(rig.store("notes"));
            rig.awaitNotice("open transactions");
            following.stop();

            assertThat(rig.attachments()).isEmpty();
        }
    }

    @Test
    void aStopInMidSnapshotLeavesNothing() {
        rig.execute(NOTES);
        MemoryStore store = rig.store("notes");
        PostgresSource source = rig.source();
        store.beforeChange = source::stop;
        source.run(store, false);

        assertThat(store.position()).isEmpty();
        assertThat(rig.attachments()).isEmpty();
        assertThat(rig.notices).noneMatch(notice -> notice.contains("detach"));
    }

    @Test
    void aTableTruncatedAsTheSnapshotBeginsIsNotTakenForEmpty() {
        rig.execute(NOTES);
        MemoryStore store = rig.store("notes");
        try (PostgresSession exporter = PostgresSession.open(PostgresAddress.parse(rig.database.url()));
                PostgresSession reader = PostgresSession.open(exporter.address())) {
            exporter.execute("BEGIN ISOLATION LEVEL REPEATABLE READ");
            ExportedSnapshot snapshot = ExportedSnapshot.enter(
                    reader, exporter.queryOne("SELECT pg_export_snapshot()", row -> row.getString(1)));
            exporter.execute("COMMIT");
            rig.execute("TRUNCATE notes");

            assertThat(Rig.refusal(
                            ErrorCode.SOURCE_UNAVAILABLE,
                            () -> snapshot.lock(TypedTable.all(store.wanted()), exporter)))
                    .hasMessageContaining("rewritten");
        }
    }
}
