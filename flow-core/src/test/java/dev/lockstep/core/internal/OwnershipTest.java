package dev.lockstep.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import dev.lockstep.core.internal.audit.Backup;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The process is root on this file system, and its umask is 000. */
class OwnershipTest {
    private static final String FLOW = """
            CREATE TABLE t (id int PRIMARY KEY);
            CREATE MATERIALIZED VIEW copy AS SELECT * FROM t;
            """;

    private final FileSystem disk = Jimfs.newFileSystem(Configuration.unix().toBuilder()
            .setAttributeViews("posix")
            .setDefaultAttributeValue("owner:owner", "root")
            .setDefaultAttributeValue("posix:permissions", "rwxrwxrwx")
            .build());
    private final Path folder = disk.getPath("/srv/data/store");

    @AfterEach
    void close() throws IOException {
        disk.close();
    }

    private Driver open() {
        return new Driver(folder, FLOW, 1 << 20, 100, new ManualClock());
    }

    private void createStore() {
        try (Driver store = open()) {
            store.insert("t", "1").snapshot().settle();
        }
    }

    private static List<Path> under(Path root) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            return files.toList();
        }
    }

    private void giveToService(Path root) throws IOException {
        for (Path file : under(root)) {
            Files.setOwner(file, disk.getUserPrincipalLookupService().lookupPrincipalByName("service"));
        }
    }

    private static Set<String> ownersUnder(Path root) throws IOException {
        Set<String> owners = new HashSet<>();
        for (Path file : under(root)) {
            owners.add(Files.getOwner(file).getName());
        }
        return owners;
    }

    private String rightsOf(String path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(disk.getPath(path)));
    }

    @Test
    void whatRootWritesIntoAnotherUsersStoreStaysThatUsers() throws IOException {
        createStore();
        giveToService(folder);
        Files.delete(folder.resolve("lock"));

        try (Driver store = open()) {
            store.insert("t", "2").commit("t1").settle();
        }

        assertThat(ownersUnder(folder)).containsExactly("service");
    }

    @Test
    void aBackupThatRootMakesInAnotherUsersHomeIsRoots() throws IOException {
        createStore();
        Path home = Files.createDirectory(disk.getPath("/home"));
        Files.setPosixFilePermissions(home, PosixFilePermissions.fromString("rwx------"));
        giveToService(home);

        Backup.write(folder, home.resolve("backups/monday"));

        assertThat(ownersUnder(home.resolve("backups"))).containsExactly("root");
    }

    @Test
    void othersCanPassThroughTheNewFoldersAboveAStoreAndCannotChangeThem() throws IOException {
        createStore();

        assertThat(List.of(rightsOf("/srv"), rightsOf("/srv/data"))).containsOnly("rwx--x--x");
        assertThat(rightsOf("/srv/data/store")).isEqualTo("rwx------");
        assertThat(rightsOf("/srv/data/store/lock")).isEqualTo("rw-------");
    }
}
