package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.postgres.source.internal.stream.ReplicationStream;
import dev.lockstep.testing.Certificates;
import dev.lockstep.testing.ScratchPostgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What the server hears from the stream, and what ends the reader's wait. The server offers TLS, which hides unread input. */
class ReplicationStreamTest {
    private static final ScratchPostgres SERVER = ScratchPostgres.start(Map.of("wal_sender_timeout", "500ms"));
    private static final String NOTES = "CREATE TABLE notes (id int PRIMARY KEY, body text)";
    private static final Duration FOR_EVER = Duration.ofDays(1);

    @RegisterExtension
    final Rig rig = new Rig(SERVER.createDatabase());

    @BeforeAll
    static void offerTls(@TempDir Path keys) throws Exception {
        Certificates.create(keys, "server");
        Path data = SERVER.dataFolder();
        for (String file : List.of("server.crt", "server.key")) {
            Files.setOwner(Files.copy(keys.resolve(file), data.resolve(file)), Files.getOwner(data));
        }
        Files.writeString(data.resolve("postgresql.conf"), "ssl = on\n", StandardOpenOption.APPEND);
        SERVER.crashAndRestart();
    }

    @AfterAll
    static void stopServer() {
        SERVER.close();
    }

    /** Keeps the follower within a flush of the store, from the first commit that follows until it is released. */
    private CompletableFuture<Void> holdNextFlush(MemoryStore store) {
        CompletableFuture<Void> held = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        store.beforeChange = () -> store.beforeFlush = () -> {
            held.complete(null);
            released.join();
        };
        rig.execute("INSERT INTO notes VALUES (1)");
        held.join();
        return released;
    }

    private static String backlog(int rows) {
        return "INSERT INTO notes SELECT 1 + n, repeat('x', 20000) FROM generate_series(1, " + rows + ") n";
    }

    private String ofSender(String expression) {
        return rig.database.column("SELECT " + expression + """
                 FROM pg_replication_slots JOIN pg_stat_replication ON pid = active_pid JOIN pg_stat_ssl USING (pid)
                WHERE database = current_database()""").get(0);
    }

    @Test
    void whileTheStoreIsBusyTheServerHearsFromTheStreamAndOnlyOfWhatIsDurable() {
        rig.execute(NOTES);
        MemoryStore store = rig.capture("notes");
        rig.follow(store);
        rig.awaitStreaming();
        String sender = ofSender("pid");
        CompletableFuture<Void> release = holdNextFlush(store);
        try {
            rig.execute(backlog(50));
            Set<String> replies = new HashSet<>();
            Rig.eventually(() -> {
                replies.add(ofSender("reply_time"));
                assertThat(replies).hasSizeGreaterThan(4);
            });

            long durable = WalPosition.parse(store.recovered().position().orElseThrow())
                    .lsn();
            assertThat(WalPosition.parseLsn(ofSender("confirmed_flush_lsn"))).isEqualTo(durable);
        } finally {
            release.complete(null);
        }

        Rig.eventually(() -> assertThat(store.flushed()).hasSize(3));
        rig.assertMirrored(store);
        assertThat(ofSender("pid || ' ' || ssl")).isEqualTo(sender + " true");
    }

    @Test
    void aShutdownDoesNotWaitForABusyStore() {
        rig.execute(NOTES);
        MemoryStore store = rig.capture("notes");
        rig.follow(store);
        rig.awaitStreaming();
        CompletableFuture<Void> release = holdNextFlush(store);
        try {
            // More than the sockets hold.
            rig.execute(backlog(600));
            SERVER.shutDown();
            SERVER.start();
        } finally {
            release.complete(null);
        }

        Rig.eventually(() -> assertThat(store.flushed()).hasSize(3));
        rig.assertMirrored(store);
    }

    @Test
    void aShutdownDoesNotWaitForAnAcknowledgementAndGetsNone() {
        rig.execute(NOTES);
        MemoryStore store = rig.capture("notes");
        rig.execute("INSERT INTO notes VALUES (1)");
        try (ReplicationStream stream = open(store, new StopSignal())) {
            CompletableFuture<Void> shutdown =
                    CompletableFuture.runAsync(SERVER::shutDown, task -> new Thread(task).start());
            Rig.refusal(ErrorCode.SOURCE_UNAVAILABLE, () -> readForEver(stream));
            shutdown.join();
        }
        SERVER.start();

        rig.assertMirrored(rig.catchUp(store));
        assertThat(store.flushed().get(1).transaction()).isNotNull();
    }

    @Test
    void aKeepaliveAStopAndAFailureEachEndTheWait() {
        MemoryStore store = rig.capture();
        StopSignal stop = new StopSignal();
        try (ReplicationStream stream = open(store, stop)) {
            while (stream.poll() != null) {
                // The wait is for what has not arrived yet.
            }
            stream.requestKeepalive();
            stream.await(FOR_EVER);

            new Thread(stop::request).start();
            assertThatThrownBy(() -> readForEver(stream)).isInstanceOf(StopSignal.Stopped.class);
        }
        Rig.eventually(() -> assertThat(rig.database.column("SELECT pid FROM pg_stat_replication"))
                .isEmpty());
        try (ReplicationStream stream = open(store, new StopSignal())) {
            new Thread(() -> stream.fail(ErrorCode.SOURCE_SETUP.error("refused"))).start();
            Rig.refusal(ErrorCode.SOURCE_SETUP, () -> readForEver(stream));
        }
    }

    private ReplicationStream open(MemoryStore store, StopSignal stop) {
        String slot = ReplicationSlot.nameOf(store.storeId());
        long start = WalPosition.parse(store.position().orElseThrow()).lsn();
        return ReplicationStream.open(PostgresAddress.parse(rig.database.url()), slot, slot, start, stop);
    }

    private static void readForEver(ReplicationStream stream) {
        while (true) {
            if (stream.poll() == null) {
                stream.await(FOR_EVER);
            }
        }
    }
}
