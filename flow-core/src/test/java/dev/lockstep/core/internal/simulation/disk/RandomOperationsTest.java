package dev.lockstep.core.internal.simulation.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs seeded sequences of operations, of which many are refused, on a few names. */
class RandomOperationsTest {
    private static final List<String> PATHS = List.of("a", "b", "c", "a/a", "a/b", "b/a", "a/a/a");

    /** Gives the tree after the operation, and whether it was refused. */
    private static String operate(Shell shell, Random random) throws IOException {
        String path = PATHS.get(random.nextInt(PATHS.size()));
        String other = PATHS.get(random.nextInt(PATHS.size()));
        try {
            switch (random.nextInt(9)) {
                case 0 -> shell.write(path, random.nextInt(9), Integer.toString(random.nextInt(1000)));
                case 1 -> shell.truncate(path, random.nextInt(9));
                case 2 -> shell.sync(path);
                case 3 -> shell.mkdir(path);
                case 4 -> shell.move(path, other);
                case 5 -> shell.link(path, other);
                case 6 -> shell.copy(path, other);
                default -> shell.delete(path);
            }
            return shell.tree();
        } catch (IOException e) {
            return "refused: " + shell.tree();
        }
    }

    @Test
    void withoutFaultsTheDiskBehavesAsARealOne(@TempDir Path folder) throws IOException {
        for (int seed = 0; seed < 20; seed++) {
            Shell real = new Shell(Files.createDirectory(folder.resolve("seed" + seed)));
            Shell simulated = new Shell(new SimulatedDisk(new Random(seed)).getPath("/"));
            Random forReal = new Random(seed);
            Random forSimulated = new Random(seed);
            for (int step = 0; step < 200; step++) {
                assertThat(operate(simulated, forSimulated))
                        .as("seed %d, step %d", seed, step)
                        .isEqualTo(operate(real, forReal));
            }
        }
    }

    @Test
    void theSeedDecidesEverything() throws IOException {
        assertThat(historyWithFaults(1)).isEqualTo(historyWithFaults(1)).isNotEqualTo(historyWithFaults(2));
    }

    private static List<String> historyWithFaults(long seed) throws IOException {
        SimulatedDisk disk = new SimulatedDisk(new Random(seed));
        Shell shell = new Shell(disk.getPath("/"));
        Random operations = new Random(0);
        List<String> history = new ArrayList<>();
        for (int process = 0; process < 30; process++) {
            Path temporary = Files.createTempFile(Files.createTempDirectory(shell.root(), "spill"), "run", ".scratch");
            history.add(temporary + " hashes to " + temporary.hashCode());
            disk.crashAfter(30);
            assertThatThrownBy(() -> {
                        while (!disk.hasCrashed()) {
                            history.add(operate(shell, operations));
                        }
                    })
                    .isInstanceOf(Crash.class);
            disk.powerCut();
        }
        return history;
    }
}
