package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server that has lost what the store has read leads to a repair. One that was only restarted or promoted does not. */
class RestoredServerTest {
    private static final String FILLER = "CREATE TABLE filler AS SELECT generate_series(1, 20000)";

    private final ScratchPostgres server = ScratchPostgres.start(Map.of());
    private final Rig rig = new Rig(server.createDatabase());
    private MemoryStore store;
    private Path diskSnapshot;

    @BeforeEach
    void readPastADiskSnapshot(@TempDir Path folder) {
        diskSnapshot = folder.resolve("data");
        rig.execute("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
        store = rig.capture("t");
        server.whileStopped(() -> run("cp", "-a", server.dataFolder(), diskSnapshot));
        rig.execute("INSERT INTO t VALUES (2)");
        rig.catchUp(store);
    }

    @AfterEach
    void stop() {
        server.close();
    }

    private static void run(Object... command) {
        try {
            Process process = new ProcessBuilder(
                            List.of(command).stream().map(Object::toString).toList())
                    .start();
            assertThat(process.onExit().join().exitValue()).isZero();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void restore() {
        server.whileStopped(() -> {
            run("rm", "-r", server.dataFolder());
            run("cp", "-a", diskSnapshot, server.dataFolder());
        });
    }

    private void restartAsStandby() {
        server.whileStopped(() -> run("touch", server.dataFolder().resolve("standby.signal")));
    }

    private PostgresAddress addressOfServer() {
        try (PostgresSession session = PostgresSession.open(PostgresAddress.parse(rig.database.url()))) {
            return session.address();
        }
    }

    private WalPosition position() {
        return WalPosition.parse(store.position().orElseThrow());
    }

    private String lsn() {
        return store.position().orElseThrow().replaceFirst(".*:", "");
    }

    private void setPosition(String text) {
        store.commit(null, null, text);
        store.flush();
    }

    /** Stops the run before it copies anything, so that the server stays as it is. */
    private void assertNoticed(String evidence) {
        MemoryStore copy = store.recovered();
        PostgresSource source = rig.source();
        copy.beforeFlush = () -> {
            if (copy.position().isEmpty()) {
                source.stop();
            }
        };
        source.run(copy, true);
        assertThat(copy.repairs)
                .singleElement()
                .matches(repair -> repair.cause().contains(evidence), evidence);
    }

    @Test
    void aRestoreOnTheSameTimelineIsNoticedHoweverFarItsLogGrows() {
        restore();
        assertNoticed("lost committed history");

        rig.execute("INSERT INTO t VALUES (3); " + FILLER);
        assertNoticed("last transaction");
        setPosition("postgres:" + position().database() + ":" + lsn());
        assertNoticed("last transaction");

        rig.catchUp(store);
        rig.execute("INSERT INTO t VALUES (4)");
        assertThat(rig.catchUp(store).rows(0)).containsExactly(List.of("1"), List.of("3"), List.of("4"));
    }

    @Test
    void aFailoverThatLostCommitsIsNoticedEvenIfTheSlotIsMovedToTheStoresPosition() {
        restore();
        restartAsStandby();
        server.promote();
        rig.execute(FILLER);
        rig.execute("SELECT pg_replication_slot_advance(slot_name, '" + lsn() + "') FROM pg_replication_slots");

        assertNoticed("timeline 2");
    }

    @Test
    void aCrashAndAPromotionThatLoseNothingAreFollowed() {
        WalPosition last = position();
        // A crash takes the slot back to where the server last saved it.
        server.whileStopped(() -> run("cp", "-a", diskSnapshot.resolve("pg_replslot"), server.dataFolder()));
        setPosition(last.afterCommit(last.lsn(), last.commitMicros() + 1).text());
        assertNoticed("last transaction");

        setPosition(last.text());
        rig.catchUp(store);

        server.whileStopped(() -> run("cp", "-a", diskSnapshot.resolve("pg_replslot"), server.dataFolder()));
        setPosition("postgres:" + last.database() + ":" + lsn());
        rig.execute("INSERT INTO t VALUES (3)");
        rig.assertMirrored(rig.catchUp(store));

        Rig.Following following = rig.follow(store);
        rig.awaitStreaming();
        PostgresAddress beforeRestart = addressOfServer();
        restartAsStandby();
        assertThat(Rig.refusal(ErrorCode.SOURCE_UNAVAILABLE, () -> PostgresSession.open(beforeRestart)))
                .hasMessageContaining("another one answers");
        Rig.eventually(
                () -> assertThat(store.monitor().read().problem().orElse("")).contains("a standby now"));
        server.promote();
        rig.execute("INSERT INTO t VALUES (4)");
        Rig.eventually(() -> rig.assertMirrored(store));
        following.stop();
        assertThat(position().timeline()).isEqualTo(2);
        assertThat(store.flushed()).hasSize(4);
    }
}
