package dev.lockstep.core.internal.simulation.disk;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** Each test names every state that a power cut can leave, so it shows both what is promised and what is not. */
class PowerCutTest {
    private interface Story {
        void tell(SimulatedDisk disk, Shell shell) throws IOException;
    }

    private static Set<String> outcomes(Story story) throws IOException {
        Set<String> outcomes = new TreeSet<>();
        Random random = new Random(1);
        for (int run = 0; run < 1000; run++) {
            SimulatedDisk disk = new SimulatedDisk(random);
            Shell shell = new Shell(disk.getPath("/"));
            story.tell(disk, shell);
            disk.powerCut();
            String outcome = shell.tree();
            disk.powerCut();
            assertThat(shell.tree()).as("what survived once is durable").isEqualTo(outcome);
            outcomes.add(outcome);
        }
        return outcomes;
    }

    @Test
    void aSyncedFileInASyncedFolderStays() throws IOException {
        assertThat(outcomes((disk, shell) -> shell.save("f", "a").sync("/"))).containsOnly("f=a");
    }

    @Test
    void syncingAFileDoesNotSyncItsName() throws IOException {
        assertThat(outcomes((disk, shell) -> shell.save("f", "a"))).containsOnly("", "f=a");
    }

    @Test
    void syncingAFolderSyncsNeitherItsContentsNorItsName() throws IOException {
        assertThat(outcomes(
                        (disk, shell) -> shell.mkdir("d").write("d/f", 0, "a").sync("d")))
                .containsOnly("", "d/ d/f=", "d/ d/f=.", "d/ d/f=a");
    }

    @Test
    void writesSurviveInAnyCombinationAndSpareOtherBytes() throws IOException {
        assertThat(outcomes((disk, shell) ->
                        shell.save("f", "abc").sync("/").write("f", 0, "X").write("f", 2, "Y")))
                .containsOnly("f=abc", "f=Xbc", "f=abY", "f=XbY");
    }

    @Test
    void lostAppendsLeaveZerosOrAShorterFile() throws IOException {
        assertThat(outcomes((disk, shell) ->
                        shell.save("f", "a").sync("/").write("f", 1, "b").write("f", 2, "c")))
                .containsOnly("f=a", "f=a.", "f=ab", "f=a..", "f=ab.", "f=a.c", "f=abc");
    }

    @Test
    void aWriteTearsOnlyBetweenSectors() throws IOException {
        String old = "o".repeat(510);
        assertThat(outcomes(
                        (disk, shell) -> shell.save("f", old + "oooo").sync("/").write("f", 510, "nnnn")))
                .map(tree -> tree.replace("f=" + old, ""))
                .containsOnly("oooo", "nnoo", "oonn", "nnnn");
    }

    @Test
    void aTruncationCanBeLostUnderALaterWrite() throws IOException {
        assertThat(outcomes((disk, shell) ->
                        shell.save("f", "abc").sync("/").truncate("f", 0).write("f", 1, "X")))
                .containsOnly("f=abc", "f=aXc", "f=", "f=..", "f=.X");
    }

    @Test
    void manyWritesAreSometimesAllKeptAndSometimesAllLost() throws IOException {
        Set<String> outcomes = outcomes((disk, shell) -> {
            shell.save("f", "").sync("/");
            for (int i = 0; i < 100; i++) {
                shell.write("f", i, "a");
            }
        });
        assertThat(outcomes).contains("f=", "f=" + "a".repeat(100));
    }

    @Test
    void changesToDifferentNamesSurviveInAnyCombination() throws IOException {
        assertThat(outcomes((disk, shell) ->
                        shell.save("a", "1").sync("/").link("a", "b").delete("a")))
                .containsOnly("", "a=1", "b=1", "a=1 b=1");
    }

    @Test
    void aReplacedFileIsTheOldOneOrTheNew() throws IOException {
        assertThat(outcomes((disk, shell) ->
                        shell.save("f", "old").sync("/").save("g", "new").move("g", "f")))
                .containsOnly("f=old", "f=old g=new", "f=new");
    }

    @Test
    void aRenamedFileIsNotLostWhenItsOldNameIsUsedAgain() throws IOException {
        assertThat(outcomes((disk, shell) ->
                        shell.save("a", "1").sync("/").move("a", "b").save("a", "2")))
                .containsOnly("a=1", "b=1", "a=2 b=1");
    }

    @Test
    void aRenameBetweenFoldersIsAtomic() throws IOException {
        assertThat(outcomes((disk, shell) ->
                        shell.mkdir("d").save("f", "1").sync("/").move("f", "d/f")))
                .containsOnly("d/ f=1", "d/ d/f=1");
        assertThat(outcomes((disk, shell) -> shell.mkdir("d")
                        .sync("/")
                        .save("f", "1")
                        .move("f", "d/f")
                        .sync("d")))
                .containsOnly("d/ d/f=1");
    }

    @Test
    void aRemovedFolderDoesNotTakeAlongWhatLeftIt() throws IOException {
        assertThat(outcomes((disk, shell) -> shell.mkdir("d")
                        .sync("/")
                        .save("d/f", "1")
                        .sync("d")
                        .move("d/f", "f")
                        .delete("d")))
                .containsOnly("d/ d/f=1", "d/ f=1", "f=1");
    }

    @Test
    void foldersNeverEndUpInEachOther() throws IOException {
        assertThat(outcomes((disk, shell) -> shell.mkdir("a")
                        .mkdir("a/b")
                        .sync("/")
                        .sync("a")
                        .move("a/b", "b")
                        .move("a", "b/a")))
                .containsOnly("a/ a/b/", "a/ b/", "b/ b/a/");
    }

    @Test
    void aKillMakesNothingDurable() throws IOException {
        Set<String> outcomes = outcomes((disk, shell) -> {
            shell.write("f", 0, "a");
            disk.kill();
            assertThat(shell.tree()).isEqualTo("f=a");
        });
        assertThat(outcomes).containsOnly("", "f=", "f=.", "f=a");
    }

    @Test
    void anIgnoredSyncPromisesNothing() throws IOException {
        Set<String> fileIgnored = outcomes((disk, shell) -> {
            disk.ignoreSyncs(path -> path.endsWith("f"));
            shell.save("f", "a").sync("/");
        });
        Set<String> folderIgnored = outcomes((disk, shell) -> {
            disk.ignoreSyncs(Files::isDirectory);
            shell.save("f", "a").sync("/");
        });
        assertThat(fileIgnored).containsOnly("f=", "f=.", "f=a");
        assertThat(folderIgnored).containsOnly("", "f=a");
    }

    @Test
    void aFlippedBitStaysFlippedAndSyncsNothing() throws IOException {
        Set<String> outcomes = outcomes((disk, shell) -> {
            shell.save("f", "ab").sync("/").write("f", 1, "x");
            disk.flipBit(disk.getPath("f"), 8 + 5);
            assertThat(shell.tree()).isEqualTo("f=aX");
        });
        assertThat(outcomes).containsOnly("f=aB", "f=aX");
    }
}
