package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.LateSnapshot;
import dev.lockstep.database.internal.StreamRestart;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.postgres.source.internal.snapshot.PostgresLateTable;
import dev.lockstep.postgres.source.internal.stream.ChangeEvent;
import dev.lockstep.postgres.source.internal.stream.RecordAssembler;
import dev.lockstep.testing.ScratchPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A table that is wanted later joins the stream with no gap and no overlap, while the others keep moving. */
class LateSnapshotsTest {
    private static final String NOTES = "CREATE TABLE notes (id int PRIMARY KEY); INSERT INTO notes VALUES (1);";
    private static final String COPIERS = "SELECT pid FROM pg_stat_progress_copy WHERE datname = current_database()";

    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void tablesJoinUnderLoadWhileATransactionStaysOpen() throws SQLException {
        rig.execute("""
                CREATE TABLE ticks (writer int, round int);
                CREATE TABLE entries (writer int, round int);
                CREATE TABLE counts (writer int PRIMARY KEY, rounds int);
                ALTER TABLE ticks REPLICA IDENTITY FULL;
                ALTER TABLE entries REPLICA IDENTITY FULL;
                INSERT INTO counts SELECT generate_series(0, 3), 0""");
        MemoryStore store = rig.capture("ticks");
        Rig.Following following = rig.follow(store);
        Writers writers = new Writers(rig, """
                INSERT INTO entries VALUES (%1$d, %2$d);
                SELECT pg_sleep(random() / 50);
                UPDATE counts SET rounds = rounds + 1 WHERE writer = %1$d;
                INSERT INTO ticks VALUES (%1$d, %2$d)""");
        try (writers;
                Connection open = rig.database.connect();
                Statement slow = open.createStatement()) {
            rig.awaitStreaming();
            slow.execute("BEGIN; INSERT INTO entries VALUES (0, 0)");
            store.want(rig.table("entries"));
            store.want(rig.table("counts"));
            rig.awaitNotice("open transactions");
            awaitMoreVersions(store);
            assertThat(store.wanted()).hasSize(2);

            // Writing on both sides of ALTER PUBLICATION is what misleads an older server.
            slow.execute("""
                    INSERT INTO entries VALUES (0, 1);
                    UPDATE counts SET rounds = 2 WHERE writer = 0;
                    INSERT INTO ticks VALUES (0, 0), (0, 1);
                    COMMIT""");
            Rig.eventually(() -> assertThat(store.wanted()).isEmpty());
            awaitMoreVersions(store);
        }
        following.stop();

        rig.assertMirrored(rig.catchUp(store));
        assertThat(store.tables()).hasSize(3);
        for (MemoryStore.Version version : store.flushed()) {
            int ticks = version.rows().get(0).size();
            if (version.rows().containsKey(1)) {
                assertThat(version.rows().get(1).size()).isEqualTo(ticks);
            }
            if (version.rows().containsKey(2)) {
                assertThat(store.rows(version, 2).stream()
                                .mapToInt(row -> Integer.parseInt(row.get(1)))
                                .sum())
                        .isEqualTo(ticks);
            }
        }
        assertThat(rig.attachments()).containsOnly(ReplicationSlot.nameOf(store.storeId()));
    }

    private static void awaitMoreVersions(MemoryStore store) {
        int versions = store.flushed().size();
        Rig.eventually(() -> assertThat(store.flushed().size()).isGreaterThan(versions + 20));
    }

    @Test
    void theSpoolAddsExactlyTheChangesAfterTheCopy() {
        rig.execute("""
                CREATE TABLE documents (id int PRIMARY KEY, edition int, body text, gone int);
                INSERT INTO documents
                SELECT id, 1, string_agg(md5(n::text), '') FROM generate_series(1, 3) id, generate_series(1, 900) n GROUP BY id""");
        MemoryStore store = rig.capture();
        store.omit(store.want(rig.table("documents")), "gone");
        copyBetween(
                store,
                "INSERT INTO documents VALUES (4); DELETE FROM documents WHERE id = 3",
                List.of(
                        "UPDATE documents SET edition = 2 WHERE id = 1; UPDATE documents SET id = 20 WHERE id = 2",
                        "ALTER TABLE documents DROP gone; DELETE FROM documents WHERE id = 4"));

        assertThat(store.rows(0).stream().map(row -> row.subList(0, 3)))
                .containsExactlyInAnyOrderElementsOf(rig.rows(rig.table("documents")));
    }

    @Test
    void aTruncationInTheSpoolEmptiesTheCopy() {
        rig.execute(
                "CREATE TABLE tallies (n int); ALTER TABLE tallies REPLICA IDENTITY FULL; INSERT INTO tallies VALUES (1)");
        MemoryStore store = rig.capture();
        store.want(rig.table("tallies"));
        copyBetween(
                store,
                "INSERT INTO tallies VALUES (1)",
                List.of(
                        "INSERT INTO tallies VALUES (2); TRUNCATE tallies; INSERT INTO tallies VALUES (3), (3), (3)",
                        "DELETE FROM tallies WHERE ctid = '(0,1)'"));

        rig.assertMirrored(store);
        assertThat(store.rows(0)).hasSize(2);
    }

    /** Steps a late snapshot by hand, so that its spool is sure to hold transactions from both sides of the copy. */
    private void copyBetween(MemoryStore store, String beforeCopy, List<String> afterCopy) {
        FollowContext context = rig.context(store);
        String slot = ReplicationSlot.nameOf(context);
        WalPosition start = WalPosition.parse(store.position().orElseThrow());
        try (PostgresSession session = PostgresSession.open(PostgresAddress.parse(rig.database.url()));
                LateSnapshot<ChangeEvent> late = new LateSnapshot<>(
                        context,
                        context.wanted().get(0),
                        (table, notices) -> new PostgresLateTable(rig.context(store), session, table, notices))) {
            Rig.eventually(() -> assertThat(rig.published()).isNotEmpty());
            rig.execute(beforeCopy);
            Rig.eventually(() -> assertThatThrownBy(() -> late.advance(WalPosition.current(session)))
                    .isInstanceOf(StreamRestart.class));
            Rig.eventually(() -> {
                assertThat(late.advance(start)).isFalse();
                assertThat(rig.notices).anyMatch(notice -> notice.startsWith("Taking a snapshot"));
            });
            afterCopy.forEach(rig::execute);

            RecordAssembler assembler = new RecordAssembler(start, List.of(late));
            Rig.stream(session, slot, start, assembler, store);
            await().pollInSameThread().until(() -> late.advance(assembler.position()));
        }
        assertThat(store.flushed()).hasSize(2);
    }

    @Test
    void aFollowedTableKeepsItsChangesUntilItsNewSnapshotCommits() throws SQLException {
        rig.execute(NOTES);
        MemoryStore store = rig.capture("notes");
        rig.execute("ALTER TABLE notes ADD topic text DEFAULT 'roads'");
        Rig.Following following = rig.follow(store);
        try (Connection open = rig.database.connect();
                Statement slow = open.createStatement()) {
            slow.execute("BEGIN; INSERT INTO notes VALUES (2)");
            store.want(rig.table("notes"));
            rig.awaitNotice("open transactions");
            rig.execute("INSERT INTO notes VALUES (3, 'parks')");
            Rig.eventually(() -> assertThat(store.rows(0)).containsExactly(List.of("1"), List.of("3")));
            slow.execute("COMMIT");
        }
        Rig.eventually(() -> assertThat(store.wanted()).isEmpty());
        rig.execute("UPDATE notes SET topic = 'rails' WHERE id = 2");

        Rig.eventually(() -> rig.assertMirrored(store));
        assertThat(store.rows(0)).contains(List.of("1", "roads"), List.of("2", "rails"));
        following.stop();
    }

    @Test
    void aCopyThatIsKilledStartsOverAndTheStreamMovesMeanwhile() {
        MemoryStore store = wantingAnEndlessCopy();
        Rig.Following following = rig.follow(store);
        rig.awaitNotice("rows of public.crates so far");
        rig.execute("INSERT INTO notes VALUES (2)");
        Rig.eventually(() -> assertThat(store.rows(0)).hasSize(2));
        assertThat(rig.database.column("SELECT pg_terminate_backend(pid) FROM (" + COPIERS + ") copiers"))
                .containsExactly("t");
        rig.execute("TRUNCATE crates; INSERT INTO crates VALUES (1, 1)");

        Rig.eventually(() -> assertThat(store.tables()).hasSize(2));
        following.stop();
        rig.assertMirrored(store);
        assertThat(rig.notices).anyMatch(notice -> notice.startsWith("Retrying the snapshot of public.crates"));
        assertThat(rig.attachments()).containsOnly(ReplicationSlot.nameOf(store.storeId()));
    }

    @Test
    void aStopOrAChangeOfMindEndsTheCopy() {
        MemoryStore store = wantingAnEndlessCopy();
        Rig.Following following = rig.follow(store);
        Rig.eventually(() -> assertThat(rig.database.column(COPIERS)).hasSize(1));
        following.source().stop();
        assertThat(following.run()).succeedsWithin(Duration.ofSeconds(10));
        Rig.eventually(() -> assertThat(rig.database.column(COPIERS)).isEmpty());
        assertThat(rig.attachments()).containsOnly(ReplicationSlot.nameOf(store.storeId()));

        following = rig.follow(store);
        Rig.eventually(() -> assertThat(rig.database.column(COPIERS)).hasSize(1));
        store.release(1);
        Rig.eventually(() -> assertThat(rig.database.column(COPIERS)).isEmpty());
        Rig.eventually(() -> assertThat(rig.published()).containsExactly("notes"));
        following.stop();
        assertThat(store.flushed()).hasSize(1);
    }

    /** The copy must parse 2 GB of digits, which the server stores once, as the default of an added column. */
    private MemoryStore wantingAnEndlessCopy() {
        rig.execute(NOTES + "CREATE TABLE crates (id int); ALTER TABLE crates REPLICA IDENTITY FULL");
        MemoryStore store = rig.capture("notes");
        rig.execute("""
                INSERT INTO crates SELECT generate_series(1, 200000);
                ALTER TABLE crates ADD ballast numeric DEFAULT repeat('9', 10000)::numeric""");
        store.want(rig.table("crates"));
        rig.notices.clear();
        return store;
    }

    @Test
    void obstaclesRefuseTheirTablesAlone() {
        rig.execute(NOTES + """
                CREATE TABLE gone (id int PRIMARY KEY);
                CREATE TABLE keyless (n int);
                CREATE TABLE rekeyed (id int PRIMARY KEY);
                CREATE TABLE sound (id int PRIMARY KEY, n int NOT NULL);
                INSERT INTO keyless VALUES (1)""");
        MemoryStore store = rig.capture("notes");
        Stream.of("gone", "keyless", "rekeyed", "sound").map(rig::table).forEach(store::want);
        rig.execute("""
                DROP TABLE gone;
                ALTER TABLE rekeyed ALTER id TYPE text;
                ALTER TABLE sound ALTER n DROP NOT NULL;
                INSERT INTO sound VALUES (1, NULL)""");
        rig.catchUp(store);

        assertThat(store.refusals.values())
                .extracting(LockstepException::code)
                .containsExactly(ErrorCode.SCHEMA_CHANGED, ErrorCode.REPLICA_IDENTITY_MISSING);
        rig.assertMirrored(store);
        assertThat(rig.published()).containsExactly("notes", "rekeyed", "sound");
        assertThat(rig.database.column("UPDATE keyless SET n = 2 RETURNING n")).containsExactly("2");
    }

    @Test
    void aServerWithNoFreeSlotRefusesTheTable() {
        try (ScratchPostgres server = ScratchPostgres.start(Map.of("max_replication_slots", "1"))) {
            Rig own = new Rig(server.createDatabase());
            own.execute(NOTES + "CREATE TABLE late (id int PRIMARY KEY)");
            MemoryStore store = own.capture("notes");
            int late = store.want(own.table("late"));
            own.execute("INSERT INTO notes VALUES (2)");

            own.assertMirrored(own.catchUp(store));
            assertThat(store.refusals.get(late).facts().get(Fact.REMEDY)).contains("max_replication_slots");
        }
    }

    @Test
    void aFormerTableLeavesThePublicationAndCanComeBack() {
        rig.execute(NOTES + "CREATE TABLE other (id int PRIMARY KEY)");
        MemoryStore store = rig.capture("notes", "other");
        rig.execute("INSERT INTO other VALUES (1); ALTER TABLE other RENAME TO away; INSERT INTO away VALUES (2)");
        store.release(1);

        assertThat(rig.catchUp(store).flushed()).hasSize(1);
        assertThat(rig.published()).containsExactly("notes");

        rig.execute("INSERT INTO away VALUES (3); ALTER TABLE away RENAME TO other");
        store.want(rig.table("other"));
        rig.assertMirrored(rig.catchUp(store));
        assertThat(store.rows(1)).hasSize(3);
        assertThat(store.losses).isEmpty();
    }
}
