package dev.lockstep.core.internal.simulation.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.Random;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class FullDiskTest {
    private final SimulatedDisk disk = new SimulatedDisk(new Random(1));
    private final Shell shell = new Shell(disk.getPath("/"));

    private static void assertNoSpace(ThrowingCallable operation) {
        assertThatThrownBy(operation).isExactlyInstanceOf(IOException.class).hasMessage("No space left on device");
    }

    @Test
    void aWritePastTheCapacityIsAppliedInPart() throws IOException {
        shell.save("f", "ab");
        disk.fill(2);

        assertNoSpace(() -> shell.write("f", 1, "12345"));
        assertNoSpace(() -> shell.write("f", 9, "6"));
        assertThat(shell.tree()).isEqualTo("f=a123");

        disk.makeRoom();
        assertThat(shell.write("f", 4, "45").tree()).isEqualTo("f=a12345");
    }

    @Test
    void aFullDiskRefusesCreationsButNotWhatNeedsNoRoom() throws IOException {
        shell.save("f", "ab");
        disk.fill(0);

        assertNoSpace(() -> shell.open("g"));
        assertNoSpace(() -> shell.mkdir("d"));
        assertNoSpace(() -> shell.link("f", "g"));
        assertThat(shell.save("f", "xy").move("f", "g").tree()).isEqualTo("g=xy");
        assertThat(shell.truncate("g", 1).save("f", "z").tree()).isEqualTo("f=z g=x");
    }

    @Test
    void roomComesBackWithTheLastNameAndTheLastChannel() throws IOException {
        FileChannel channel = shell.save("f", "abc").link("f", "g").open("f");
        disk.fill(0);

        shell.delete("f").delete("g");
        assertThat(disk.bytesUsed()).isEqualTo(3);
        assertNoSpace(() -> shell.save("h", "xyz"));

        channel.close();
        assertThat(shell.save("h", "xyz").tree()).isEqualTo("h=xyz");
    }

    @Test
    void aFileWithSeveralNamesCountsOnce() throws IOException {
        shell.mkdir("d").save("d/f", "abc").link("d/f", "d/g").link("d/f", "h").save("i", "de");

        assertThat(disk.bytesUsed()).isEqualTo(5);
        assertThat(disk.bytesUsed(disk.getPath("d"))).isEqualTo(3);
        assertThat(disk.bytesUsed(disk.getPath("i"))).isEqualTo(2);
    }
}
