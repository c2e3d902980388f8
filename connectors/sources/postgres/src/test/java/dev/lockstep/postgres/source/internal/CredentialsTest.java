package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.spi.ConnectorContext;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.Credentials;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class CredentialsTest {
    @Test
    void aRotatedPasswordReachesEveryNewConnectionAndTheStreamsToo() throws IOException {
        try (ScratchPostgres server = ScratchPostgres.start(Map.of())) {
            Rig rig = new Rig(server.createDatabase());
            rig.execute("CREATE TABLE notes (id int PRIMARY KEY); CREATE ROLE app SUPERUSER LOGIN PASSWORD 'first'");
            Path rules = server.dataFolder().resolve("pg_hba.conf");
            Files.writeString(rules, "host all app 127.0.0.1/32 scram-sha-256\n" + Files.readString(rules));
            server.crashAndRestart();
            MemoryStore store = rig.store("notes");
            AtomicReference<String> password = new AtomicReference<>("wrong");
            AtomicBoolean isVaultDown = new AtomicBoolean();
            SourceConnector connector = SourceConnector.of(
                    rig.database.url(), ConnectorOptions.none().withCredentials(() -> {
                        if (isVaultDown.getAndSet(false)) {
                            throw new IllegalStateException("the vault is down");
                        }
                        return Credentials.of("app", password.get());
                    }));

            try (PostgresSource source =
                    (PostgresSource) connector.open(ConnectorContext.of(rig.notices::add, Clock.systemUTC()))) {
                Rig.refusal(ErrorCode.SOURCE_LOGIN_REFUSED, () -> source.run(store, true));
                password.set("first");
                Rig.Following following = rig.follow(source, store);
                rig.awaitStreaming();

                rig.execute("ALTER ROLE app PASSWORD 'second'");
                password.set("second");
                isVaultDown.set(true);
                rig.execute("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE usename = 'app'");
                rig.execute("INSERT INTO notes VALUES (1)");

                Rig.eventually(() -> assertThat(store.rows(0)).hasSize(1));
                assertThat(rig.database.column("SELECT usename FROM pg_stat_replication"))
                        .containsOnly("app");
                following.stop();
            }
            assertThat(isVaultDown).isFalse();
            assertThat(rig.notices).noneMatch(notice -> notice.contains("second"));
        }
    }
}
