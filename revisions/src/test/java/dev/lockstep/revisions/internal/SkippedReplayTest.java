package dev.lockstep.revisions.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A writer that is opened at an old checkpoint, and takes the deltas on file in place of a replay. */
class SkippedReplayTest {
    private static final ViewDescriptor VIEW = new ViewDescriptor(
            "v", UUID.randomUUID(), new Schema(List.of(new Column("n", Type.BIGINT, false)), Optional.empty()), 1);

    @TempDir
    Path folder;

    private RevisionWriter open() {
        return RevisionWriter.open(
                new RevisionStore(folder), VIEW, Totals.NONE, new ImageResources(folder, Runnable::run, notice -> {}));
    }

    private static void addRow(RevisionWriter writer, long revision) {
        writer.append(revision, new ArrayDeque<>(List.of(Change.of(RowWriter.rowOf(List.of(revision)), 1)))::poll);
    }

    @BeforeEach
    void publishTwoDeltas() {
        new RevisionStore(folder).list(List.of(Listing.of(VIEW)));
        try (RevisionWriter writer = open()) {
            addRow(writer, 0);
            addRow(writer, 2);
            writer.publishThrough(4);
        }
    }

    @Test
    void aDeltaBeyondTheHeadIsPublishedToo() {
        try (RevisionWriter writer = open()) {
            assertThat(writer.skipReplay()).isTrue();
            assertThat(writer.head().revision()).isEqualTo(4);
            addRow(writer, 6);
            writer.sync();
        }
        try (RevisionWriter writer = open()) {
            assertThat(writer.skipReplay()).isTrue();
            assertThat(writer.head().revision()).isEqualTo(6);
            assertThat(writer.head().totals().rows()).isEqualTo(3);
        }
    }

    @Test
    void itIsRefusedIfADeltaThatTheHeadPromisesIsLost() {
        Path deltas = new RevisionStore(folder).view("v").files().deltas().folder();
        Disk.delete(FileKind.DELTAS.numbered(
                deltas, FileKind.DELTAS.numbersIn(deltas).last()));

        try (RevisionWriter writer = open()) {
            assertThat(writer.skipReplay()).isFalse();
            assertThat(writer.totals()).isEqualTo(Totals.NONE);
        }
    }
}
