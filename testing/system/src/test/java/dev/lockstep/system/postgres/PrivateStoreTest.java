package dev.lockstep.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A store is its owner's alone, and holds of a live database only keys and what a view reads or the flow declares. */
class PrivateStoreTest {
    private static final String COUNT =
            "CREATE MATERIALIZED VIEW n AS SELECT count(*) AS n, sum(logins) AS logins FROM users;\n";
    private static final String VISITS =
            "CREATE MATERIALIZED VIEW pages AS SELECT page, count(*) AS n FROM visits GROUP BY page;\n";
    private static final String HASHES = "CREATE MATERIALIZED VIEW hashes AS SELECT id, hash FROM users;\n";

    @TempDir
    Path folder;

    private final ScratchDatabase shop = ScratchPostgres.shared().createDatabase();
    private Cli cli;

    @BeforeEach
    void createTables() throws IOException {
        shop.execute("""
                CREATE TABLE users (id int PRIMARY KEY, name text, hash text, logins int);
                INSERT INTO users VALUES (1, 'ann', 'secret-1', 0), (2, 'bo', 'secret-2', 0);
                CREATE TABLE visits (page text, token text);
                ALTER TABLE visits REPLICA IDENTITY FULL;
                INSERT INTO visits VALUES ('a', 'secret-3'), ('a', 'secret-4'), ('b', 'secret-5')""");
        cli = new Cli(folder).withFlow(COUNT + VISITS);
    }

    private static List<Path> under(Path root) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            return files.toList();
        }
    }

    private List<String> filesHolding(String text) throws IOException {
        List<String> holders = new ArrayList<>();
        for (Path file : under(cli.store())) {
            if (Files.isRegularFile(file)
                    && Files.readString(file, StandardCharsets.ISO_8859_1).contains(text)) {
                holders.add(cli.store().relativize(file).toString());
            }
        }
        return holders;
    }

    /** By the first name beneath the root, the rights of the group and of others. The lock holds only a process's id. */
    private static Map<String, Set<String>> rightsUnder(Path root) throws IOException {
        Map<String, Set<String>> rights = new TreeMap<>();
        for (Path file : under(root)) {
            String mode = PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
            rights.computeIfAbsent(root.relativize(file).getName(0).toString(), name -> new TreeSet<>())
                    .add(mode.substring(3).replace("r-x", "r--"));
        }
        rights.remove("lock");
        return rights;
    }

    @Test
    void unreadColumnsNeverReachTheStoreAndATableWithoutAKeyStillFindsItsRows() throws IOException {
        cli.catchUp(shop.url());
        shop.execute("UPDATE users SET hash = 'secret-6', logins = 3 WHERE id = 1");
        shop.execute("DELETE FROM visits WHERE token = 'secret-3'; UPDATE visits SET token = 'secret-7'");
        cli.catchUp(shop.url());

        assertThat(filesHolding("secret-")).isEmpty();
        assertThat(cli.jsonLines("show", "n")).containsExactly(Map.of("n", 2, "logins", 3));
        assertThat(cli.jsonLines("show", "pages"))
                .containsExactly(Map.of("page", "a", "n", 1), Map.of("page", "b", "n", 1));
        assertThat(cli.call("query", "SELECT hash FROM users")
                        .failedWith(ErrorCode.TABLE_NOT_CAPTURED)
                        .err())
                .contains("column: hash", "CREATE TABLE");
        cli.call("verify", "--source", shop.url()).succeeded();
    }

    @Test
    void anUpdateBesideALargeUnreadValueWritesLittle() throws IOException {
        shop.execute("UPDATE users SET hash = (SELECT string_agg(md5(i::text), '') FROM generate_series(1, 6400) i)");
        cli.catchUp(shop.url());
        IntStream.range(0, 20).forEach(unused -> shop.execute("UPDATE users SET logins = logins + 1"));
        cli.catchUp(shop.url());

        assertThat(under(cli.store()).stream()
                        .filter(Files::isRegularFile)
                        .mapToLong(Disk::size)
                        .sum())
                .as("the whole store, against one value of 204,800 bytes")
                .isLessThan(100_000);
    }

    @Test
    void aColumnIsCapturedOnceAViewReadsItOrTheFlowDeclaresItAndIsShedAfterwards() throws IOException {
        cli.catchUp(shop.url());
        Path more = Files.writeString(folder.resolve("more.sql"), HASHES);
        cli.call("activate", more).failedWith(ErrorCode.TABLE_NOT_CAPTURED);
        cli.withFlow("CREATE TABLE users (name text); CREATE TABLE visits (token text);" + COUNT + VISITS + HASHES)
                .catchUp(shop.url());
        assertThat(cli.jsonLines("query", "SELECT name, hash FROM users WHERE id = 2"))
                .containsExactly(Map.of("name", "bo", "hash", "secret-2"));
        assertThat(filesHolding("secret-3")).isNotEmpty();

        assertThat(cli.call("activate", cli.flow()).status())
                .as("the same flow, without its source")
                .isZero();

        cli.call("retire", "hashes").succeeded();
        cli.withFlow("CREATE TABLE users (name text);" + COUNT + VISITS).catchUp(shop.url());
        assertThat(filesHolding("secret-")).isEmpty();
        shop.execute("DELETE FROM visits WHERE token = 'secret-4'; UPDATE users SET name = 'cy' WHERE id = 2");
        cli.catchUp(shop.url());
        assertThat(cli.jsonLines("show", "pages"))
                .containsExactly(Map.of("page", "a", "n", 1), Map.of("page", "b", "n", 1));
        assertThat(cli.jsonLines("query", "SELECT name FROM users WHERE id = 2"))
                .containsExactly(Map.of("name", "cy"));
        cli.call("verify", "--source", shop.url()).succeeded();
    }

    @Test
    void aStoreItsBackupAndItsRestoreAreTheirOwnersAloneEvenInAnOpenFolder() throws IOException {
        Files.setPosixFilePermissions(Files.createDirectory(cli.store()), PosixFilePermissions.fromString("rwxr-x---"));
        cli.catchUp(shop.url());
        cli.call("backup", folder.resolve("backup")).succeeded();
        Cli restored = new Cli(folder.resolve("elsewhere"));
        restored.call("restore", folder.resolve("backup")).succeeded();

        for (Path root : List.of(cli.store(), folder.resolve("backup"), restored.store())) {
            assertThat(rightsUnder(root).values()).containsOnly(Set.of("------"));
        }
    }

    @Test
    void rightsThatWereOpenedOrResetBehindTheStoresBackAreSetAgain() throws IOException {
        String group =
                Files.readAttributes(folder, PosixFileAttributes.class).group().getName();
        cli.catchUp(shop.url());
        Files.setPosixFilePermissions(cli.store(), PosixFilePermissions.fromString("rwxr-x---"));
        cli.withFlow(COUNT + VISITS + HASHES).catchUp(shop.url());
        assertThat(rightsUnder(cli.store()).values()).containsOnly(Set.of("------"));

        cli.catchUp(shop.url(), "--reader-group", group);
        Files.setPosixFilePermissions(cli.store(), PosixFilePermissions.fromString("rwx------"));
        cli.catchUp(shop.url());
        assertThat(rightsUnder(cli.store())).containsEntry("", Set.of("r-----"));
    }

    @Test
    void aReaderGroupReadsRevisionsAndNoTableUntilItIsTakenAway() throws IOException {
        String group =
                Files.readAttributes(folder, PosixFileAttributes.class).group().getName();
        cli.catchUp(shop.url());
        cli.catchUp(shop.url(), "--reader-group", group);
        shop.execute("INSERT INTO users VALUES (3, 'di', 'secret-8', 1)");
        cli.withFlow(COUNT + VISITS + HASHES).catchUp(shop.url());

        Map<String, Set<String>> rights = rightsUnder(cli.store());
        assertThat(Stream.of("", "catalog", "views", "commits").map(rights::get))
                .containsOnly(Set.of("r-----"));
        assertThat(Stream.of("log", "state", "scratch").map(rights::get)).containsOnly(Set.of("------"));
        cli.call("run", cli.flow(), "--source", shop.url(), "--reader-group", "no such group")
                .failedWith(ErrorCode.BAD_ARGUMENT);
        cli.catchUp(shop.url(), "--reader-group", "none");
        assertThat(rightsUnder(cli.store()).values()).containsOnly(Set.of("------"));
    }
}
