package dev.lockstep.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.testing.Certificates;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A server that admits the role {@code ann} only over TLS and by a certificate. One certificate serves both ends. */
class PostgresTlsTest {
    private static final ScratchPostgres SERVER = ScratchPostgres.start(Map.of());

    @TempDir
    static Path keys;

    private final ScratchDatabase database = SERVER.createDatabase();
    private Cli cli;

    @BeforeAll
    static void requireCertificates() throws Exception {
        Certificates.create(keys, "own");
        Certificates.create(keys, "other");
        Path data = SERVER.dataFolder();
        for (String kind : List.of("crt", "key")) {
            Path copy = Files.copy(keys.resolve("own." + kind), data.resolve("server." + kind));
            Files.setOwner(copy, Files.getOwner(data));
        }
        Files.writeString(
                data.resolve("postgresql.conf"), "ssl = on\nssl_ca_file = 'server.crt'\n", StandardOpenOption.APPEND);
        Files.writeString(
                data.resolve("pg_hba.conf"),
                "hostssl all ann 127.0.0.1/32 cert\nhost all postgres 127.0.0.1/32 trust\n");
        SERVER.crashAndRestart();
        SERVER.createDatabase().execute("CREATE ROLE ann LOGIN SUPERUSER");
    }

    @AfterAll
    static void stopServer() {
        SERVER.close();
    }

    @BeforeEach
    void writeFlow(@TempDir Path folder) throws IOException {
        database.execute("CREATE TABLE items (id int PRIMARY KEY); INSERT INTO items VALUES (1)");
        cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW ids AS SELECT id FROM items;");
    }

    private String url(String host, String mode, String root) {
        return "postgres://ann@%s:%d/%s?sslmode=%s&sslrootcert=%s&sslcert=%s&sslkey=%s"
                .formatted(
                        host,
                        database.port(),
                        database.name(),
                        mode,
                        keys.resolve(root),
                        keys.resolve("own.crt"),
                        keys.resolve("own.key"));
    }

    @Test
    void theSnapshotTheStreamAndTheSinkLogInByCertificate() {
        // The certificate is not for the first host's name.
        String url = url("localhost:" + database.port() + ",127.0.0.1", "verify-full", "own.crt");
        cli.catchUp(url, "--sink", url + "&schema=views");
        database.execute("INSERT INTO items VALUES (2)");
        cli.catchUp(url, "--sink", url + "&schema=views");

        assertThat(database.column("TABLE views.ids")).containsExactlyInAnyOrder("1", "2");
    }

    @ParameterizedTest
    @CsvSource({
        "127.0.0.1, verify-ca, other.crt, SSL error",
        "127.0.0.1, require, other.crt, SSL error",
        "127.0.0.1, verify-ca, absent.crt, absent.crt",
        "localhost, verify-full, own.crt, hostname",
        "127.0.0.1, disable, own.crt, no encryption"
    })
    void aLoginThatCannotSucceedIsNoOutage(String host, String mode, String root, String reason) {
        String url = url(host, mode, root);

        Cli.Result source = cli.call("run", cli.flow(), "--until-idle", "--source", url);
        Cli.Result sink = cli.call("run", cli.flow(), "--until-idle", "--source", database.url(), "--sink", url);

        assertThat(source.failedWith(ErrorCode.SOURCE_LOGIN_REFUSED).err()).contains(reason);
        assertThat(sink.failedWith(ErrorCode.SINK_REFUSED).err()).contains(reason);
    }
}
