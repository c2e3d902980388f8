package dev.lockstep.core.internal.simulation.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DiskPathTest {
    private static final List<String> PATHS =
            List.of("/", "/a", "/a//b/", "/a/../c", "/..", "a", "a/./b", "b", "a/b/..");

    private final SimulatedDisk disk = new SimulatedDisk(new Random(1));

    private static String describe(Path path, Path other) {
        return Arrays.asList(
                        path,
                        path.getRoot(),
                        path.getParent(),
                        path.getFileName(),
                        path.getNameCount(),
                        path.normalize(),
                        path.resolve(other),
                        path.resolveSibling(other),
                        path.startsWith(other),
                        path.endsWith(other),
                        path.equals(other),
                        Integer.signum(path.compareTo(other)),
                        path.isAbsolute() == other.isAbsolute() ? path.relativize(other) : null)
                .toString();
    }

    @Test
    void pathsBehaveAsThoseOfUnix() {
        for (String path : PATHS) {
            for (String other : PATHS) {
                assertThat(describe(disk.getPath(path), disk.getPath(other)))
                        .isEqualTo(describe(Path.of(path), Path.of(other)));
            }
        }
    }

    @Test
    void onlyTemporaryNamesAreRenumbered() throws IOException {
        assertThat(Files.createTempFile(disk.getPath("/"), "run", ".scratch")).hasToString("/run1.scratch");
        assertThat(disk.getPath("0000000000000000007.log")).hasToString("0000000000000000007.log");
    }

    @Test
    void onlyWhatExistsHasARealPath() throws IOException {
        Files.createDirectories(disk.getPath("a/b"));

        assertThat(disk.getPath("a/./b").toRealPath()).hasToString("/a/b");
        assertThatThrownBy(() -> disk.getPath("c").toRealPath()).isInstanceOf(NoSuchFileException.class);
    }
}
