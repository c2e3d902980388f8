package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.spi.internal.source.SourceSnapshot;
import dev.lockstep.spi.internal.source.TypedTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A held snapshot equals the store at one position, byte for byte. */
class HeldSnapshotTest {
    @RegisterExtension
    final Rig rig = new Rig();

    private static List<byte[]> rows(SourceSnapshot snapshot, TypedTable table) {
        List<byte[]> rows = new ArrayList<>();
        snapshot.rows(table, rows::add);
        return rows;
    }

    @Test
    void itLiesBetweenTwoTransactionsAndAnIdleStorePassesItAtOnce() {
        rig.execute(
                "CREATE TABLE t (id int PRIMARY KEY, price numeric, span interval); INSERT INTO t VALUES (1, 2.50, '1 day')");
        MemoryStore store = rig.capture("t");
        String early = store.position().orElseThrow();
        rig.execute("INSERT INTO t VALUES (2, 'NaN', NULL)");
        PostgresTimeouts noHeartbeat =
                new PostgresTimeouts(Duration.ofHours(1), Rig.QUICK.slotWait(), Rig.QUICK.outage());
        Rig.Following following = rig.follow(rig.source(rig.database.url(), noHeartbeat), store);
        Rig.eventually(() -> rig.assertMirrored(store));
        String exact = store.position().orElseThrow();

        try (SourceSnapshot snapshot = rig.source().snapshot(store.tables())) {
            assertThat(rig.attachments()).containsOnly(ReplicationSlot.nameOf(store.storeId()));
            Rig.eventually(
                    () -> assertThat(snapshot.isReachedAt(store.position().orElseThrow()))
                            .isTrue());
            rig.execute("DELETE FROM t");
            Rig.eventually(() -> rig.assertMirrored(store));

            assertThat(snapshot.isReachedAt(early)).isFalse();
            assertThat(snapshot.includes(exact)).isTrue();
            assertThat(snapshot.includes(store.position().orElseThrow())).isFalse();
            assertThat(rows(snapshot, store.tables().get(0)))
                    .containsExactlyElementsOf(store.flushed().get(1).rows().get(0));
            Rig.refusal(ErrorCode.SOURCE_MISMATCH, () -> snapshot.includes("postgres:1:2:0/1"));
        }
        following.stop();
    }

    @Test
    void aStopWhileItsSlotWaitsLeavesNoSlot() throws SQLException {
        rig.execute("CREATE TABLE t (id int PRIMARY KEY)");
        try (Connection open = rig.database.connect();
                Statement slow = open.createStatement()) {
            slow.execute("BEGIN; INSERT INTO t VALUES (1)");
            PostgresSource source = rig.source();
            CompletableFuture<SourceSnapshot> taking = CompletableFuture.supplyAsync(() -> source.snapshot(List.of()));
            rig.awaitNotice("open transactions");
            assertThat(rig.attachments()).hasSize(1);
            source.stop();

            assertThat(taking)
                    .failsWithin(Duration.ofSeconds(10))
                    .withThrowableThat()
                    .havingCause()
                    .isInstanceOfSatisfying(
                            LockstepException.class,
                            failure -> assertThat(failure.code()).isEqualTo(ErrorCode.ENGINE_STOPPED));
            Rig.eventually(() -> assertThat(rig.attachments()).isEmpty());
        }
    }

    @Test
    void aChangedColumnIsAGapAndAReplacedTableIsRefused() {
        rig.execute("""
                CREATE TABLE t (id int PRIMARY KEY, kept text, renewed text);
                CREATE TABLE gone (id int PRIMARY KEY);
                INSERT INTO t VALUES (1, 'a', 'b')""");
        List<TypedTable> tables = rig.capture("t", "gone").tables();
        rig.execute("ALTER TABLE t DROP renewed, ADD renewed text, ALTER id TYPE bigint; DROP TABLE gone");

        try (SourceSnapshot snapshot = rig.source().snapshot(tables)) {
            Rig.refusal(ErrorCode.SCHEMA_CHANGED, () -> rows(snapshot, tables.get(1)));
            assertThat(rows(snapshot, tables.get(0)))
                    .map(row -> MemoryStore.text(tables.get(0), row))
                    .containsExactly(List.of("1", "a", "<MISSING>"));
        }
    }
}
