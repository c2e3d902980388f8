package dev.lockstep.core.internal.simulation.disk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class CrashTest {
    private final SimulatedDisk disk = new SimulatedDisk(new Random(1));
    private final Shell shell = new Shell(disk.getPath("/"));

    private static void mutateInEachWay(Shell shell) throws IOException {
        shell.mkdir("d")
                .write("f", 0, "a")
                .sync("f")
                .link("f", "g")
                .move("g", "h")
                .truncate("f", 0)
                .delete("f");
    }

    @Test
    void aCrashStrikesTheChosenMutation() throws IOException {
        List<String> trees = new ArrayList<>();
        for (int n : List.of(1, 2, 4, 5, 6, 7, 8)) {
            SimulatedDisk fresh = new SimulatedDisk(new Random(1));
            Shell user = new Shell(fresh.getPath("/"));
            fresh.crashAfter(n);
            assertThatThrownBy(() -> mutateInEachWay(user)).isInstanceOf(Crash.class);
            assertThat(fresh.mutations()).isEqualTo(n);
            fresh.kill();
            trees.add(user.tree());
        }
        assertThat(trees).containsExactly("", "d/", "d/ f=a", "d/ f=a", "d/ f=a g=a", "d/ f=a h=a", "d/ f= h=");
    }

    @Test
    void aStruckWriteIsAppliedInPart() throws IOException {
        Set<String> trees = new TreeSet<>();
        for (int run = 0; run < 100; run++) {
            shell.truncate("f", 0);
            disk.crashAfter(1);
            assertThatThrownBy(() -> shell.write("f", 0, "abc")).isInstanceOf(Crash.class);
            disk.kill();
            trees.add(shell.tree());
        }
        assertThat(trees).containsOnly("f=", "f=a", "f=ab", "f=abc");
    }

    @Test
    void theDeadCanOnlyCloseChannels() throws IOException {
        FileChannel channel = shell.save("f", "a").open("f");
        disk.crashNow();

        assertThatThrownBy(channel::size).isInstanceOf(Crash.class);
        assertThatThrownBy(() -> channel.write(UTF_8.encode("b"))).isInstanceOf(Crash.class);
        assertThatThrownBy(() -> Files.exists(disk.getPath("f"))).isInstanceOf(Crash.class);
        assertThatThrownBy(() -> shell.open("f")).isInstanceOf(Crash.class);
        assertThatThrownBy(() -> shell.delete("f")).isInstanceOf(Crash.class);
        assertThat(disk.openChannels()).isOne();
        channel.close();
        assertThat(disk.openChannels()).isZero();
        assertThat(disk.hasCrashed()).isTrue();

        disk.kill();
        assertThat(shell.tree()).isEqualTo("f=a");
    }

    @Test
    void aRevivalReleasesLocksAndLeavesOldChannelsDead() throws IOException {
        FileChannel old = shell.open("lock");
        FileLock lock = old.tryLock();
        assertThat(shell.open("lock").tryLock()).isNull();

        disk.kill();

        assertThat(disk.openChannels()).isZero();
        assertThat(lock.isValid()).isFalse();
        assertThatThrownBy(() -> old.truncate(0)).isInstanceOf(Crash.class);
        try (FileChannel next = shell.open("lock")) {
            assertThat(next.tryLock()).isNotNull();
            old.close();
            assertThat(shell.open("lock").tryLock()).isNull();
        }
        assertThat(shell.open("lock").tryLock()).isNotNull();
    }

    @Test
    void aRevivalCallsOffTheComingCrash() throws IOException {
        disk.crashAfter(1);
        disk.powerCut();

        assertThat(shell.save("f", "a").tree()).isEqualTo("f=a");
    }

    @Test
    void theHookRunsBeforeEachMutationButItsOwn() throws IOException {
        List<String> seen = new ArrayList<>();
        disk.onMutation(() -> {
            try {
                seen.add(shell.sync("/").tree());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });

        shell.write("f", 0, "a").delete("f");

        assertThat(seen).containsExactly("", "f=", "f=a");
    }

    @Test
    void aMutationDoesNotOutliveAKillInTheHook() throws IOException {
        disk.onMutation(disk::kill);

        assertThatThrownBy(() -> shell.mkdir("d")).isInstanceOf(Crash.class);
        assertThat(shell.tree()).isEmpty();
    }
}
