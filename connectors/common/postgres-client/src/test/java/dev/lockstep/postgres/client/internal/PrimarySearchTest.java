package dev.lockstep.postgres.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.postgres.client.internal.PostgresHosts.Timeline;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One server stands for several hosts here, under its name and its address. */
class PrimarySearchTest {
    private static final String PGPASS = "org.postgresql.pgpassfile";
    private static final ScratchPostgres SERVER = ScratchPostgres.start(Map.of());
    private static final String BY_ADDRESS = "127.0.0.1:" + SERVER.port();
    private static final String BY_NAME = "localhost:" + SERVER.port();

    /** Bound but not listening, which keeps the port ours and refuses connections. */
    private static final Socket DOWN = new Socket();

    private final ScratchDatabase database = SERVER.createDatabase();

    @BeforeAll
    static void requireAPassword() throws IOException {
        DOWN.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        SERVER.createDatabase().execute("CREATE ROLE ann LOGIN PASSWORD 'sesame'");
        Path rules = SERVER.dataFolder().resolve("pg_hba.conf");
        Files.writeString(rules, "host all ann 127.0.0.1/32 scram-sha-256\n" + Files.readString(rules));
        SERVER.crashAndRestart();
    }

    @AfterAll
    static void stop() throws IOException {
        System.clearProperty(PGPASS);
        DOWN.close();
        SERVER.close();
    }

    private PostgresAddress address(String user, String one, String other, String parameters) {
        return PostgresAddress.parse(
                "postgres://%s@%s,%s/%s%s".formatted(user, one, other, database.name(), parameters));
    }

    private static String down() {
        return "127.0.0.1:" + DOWN.getLocalPort();
    }

    private static SQLException failureOf(PostgresAddress address) {
        return catchThrowableOfType(SQLException.class, () -> PrimarySearch.resolve(address));
    }

    @Test
    void eachHostHasItsOwnLineInThePgpassFile(@TempDir Path folder) throws Exception {
        Path pgpass = folder.resolve("pgpass");
        System.setProperty(PGPASS, pgpass.toString());
        Files.writeString(pgpass, BY_ADDRESS + ":*:ann:wrong\n" + BY_NAME + ":*:ann:sesame\n\\:\\:1:5432:*:ann:six");

        assertThat(PrimarySearch.resolve(address("ann", BY_ADDRESS, BY_NAME, ""))
                        .host())
                .isEqualTo("localhost");
        assertThat(failureOf(address("ann", down(), BY_ADDRESS, "")).getSQLState())
                .isEqualTo("28P01");
        assertThat(PostgresAddress.parse("postgres://ann@[::1]/shop").login()).containsEntry("password", "six");
    }

    @Test
    void aReadOnlyPrimaryIsPassedOverIfTheUrlSaysSo() throws SQLException {
        database.execute("ALTER DATABASE " + database.name() + " SET default_transaction_read_only = on");

        assertThat(PrimarySearch.resolve(address("postgres", down(), BY_ADDRESS, ""))
                        .port())
                .isEqualTo(SERVER.port());
        assertThat(failureOf(address("postgres", down(), BY_ADDRESS, "?target_session_attrs=read-write"))
                        .getMessage())
                .contains("no host is the primary", "refused", BY_ADDRESS + ": its transactions are read-only");
    }

    @Test
    void anOlderTimelineIsTakenForARestoreOnlyIfEveryHostAnswers() throws SQLException {
        Timeline newer = new Timeline(
                database.column("SELECT system_identifier FROM pg_control_system()")
                        .get(0),
                2);
        PostgresAddress partlyDown = address("postgres", BY_ADDRESS, down(), "");
        PostgresAddress allUp = address("postgres", BY_ADDRESS, BY_NAME, "");
        partlyDown.hosts().follow(newer);
        allUp.hosts().follow(newer);

        assertThat(failureOf(partlyDown).getMessage()).contains("former primary, still on timeline 1");
        assertThat(PrimarySearch.resolve(allUp).host()).isEqualTo("127.0.0.1");
    }
}
