package dev.lockstep.revisions.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A view of one row, whose only column is the number of the last revision that changed it, with some padding. */
class RevisionFilesTest {
    private static final Schema SCHEMA = new Schema(
            List.of(new Column("changed_at", Type.BIGINT, false), new Column("padding", Type.TEXT, false)),
            Optional.of(List.of()));
    private static final long BASIS = 1;

    @TempDir
    Path folder;

    private final List<String> notices = new ArrayList<>();
    private PublishedView view;
    private CommitIndex commits;
    private RevisionWriter writer;
    private int paddingBytes;

    @BeforeEach
    void activate() {
        RevisionStore store = new RevisionStore(folder);
        store.list(List.of(Listing.of(new ViewDescriptor("v", UUID.randomUUID(), SCHEMA, BASIS))));
        view = store.view("v");
        commits = new CommitIndex(store);
        writer = openWriter();
    }

    private RevisionWriter openWriter() {
        return RevisionWriter.open(
                new RevisionStore(folder),
                view.descriptor(),
                Totals.NONE,
                new ImageResources(folder, Runnable::run, notices::add));
    }

    @AfterEach
    void close() {
        writer.close();
        commits.close();
    }

    @Test
    void aDeltaIsVisibleOnlyOnceTheHeadHasMoved() {
        assertThat(view.state()).isEqualTo(ViewState.BACKFILLING);
        assertThat(codeOf(view::lastRevision)).isEqualTo(ErrorCode.VIEW_NOT_READY);
        change(0);
        publishThrough(2);
        try (DeltaReader reader = view.deltas(folder)) {
            change(3);
            writer.sync();
            assertThat(drain(reader)).containsExactly("0:1", "1:0", "2:0");
            assertThat(codeOf(() -> view.rows(3, folder))).isEqualTo(ErrorCode.REVISION_UNKNOWN);

            publishThrough(4);
            assertThat(drain(reader)).containsExactly("3:1", "4:0");
        }
    }

    @Test
    void everyRevisionReadsTheSameOnEitherSideOfAnImage() {
        paddingBytes = 500_000;
        for (long revision = 0; revision <= 120; revision += 3) {
            change(revision);
            publishThrough(revision + 2);
        }

        assertThat(FileKind.IMAGE.numbersIn(view.files().images())).hasSize(2);
        for (long revision : List.of(0L, 1L, 50L, 51L, 52L, 53L, 54L, 101L, 102L, 103L, 121L)) {
            assertThat(changedAt(revision)).isEqualTo(revision - revision % 3);
            try (DeltaReader reader = view.deltasAfter(revision)) {
                assertThat(drain(reader))
                        .isEqualTo(LongStream.rangeClosed(revision + 1, 122)
                                .mapToObj(n -> n + ":" + (n % 3 == 0 ? 1 : 0))
                                .toList());
            }
        }
    }

    @Test
    void aDamagedImageIsNeverServedAndIsReplacedWithoutStoppingTheWriter() throws IOException {
        paddingBytes = 1_000_000;
        LongStream.rangeClosed(0, 10).peek(this::change).forEach(this::publishThrough);
        Path image = Disk.list(view.files().images()).get(0);
        Files.write(image, Arrays.copyOf(Files.readAllBytes(image), 1000));
        assertThat(codeOf(() -> changedAt(10))).isEqualTo(ErrorCode.STORE_DAMAGED);

        LongStream.rangeClosed(11, 20).peek(this::change).forEach(this::publishThrough);

        assertThat(notices).singleElement().asString().contains("could not write an image");
        assertThat(changedAt(10)).isEqualTo(10);
    }

    @Test
    void aLostSegmentIsNotTakenForRevisionsWithoutChange() {
        paddingBytes = 1_000_000;
        LongStream.range(0, 24).forEach(this::change);
        publishThrough(23);
        Path deltas = view.files().deltas().folder();
        Disk.delete(FileKind.DELTAS.numbered(
                deltas, FileKind.DELTAS.numbersIn(deltas).higher(0L)));

        try (DeltaReader reader = view.deltas(folder)) {
            assertThat(codeOf(() -> drain(reader))).isEqualTo(ErrorCode.STORE_DAMAGED);
        }
    }

    @Test
    void aReplayWritesNothingTwiceAndNeverMovesTheHeadBack() {
        LongStream.of(0, 2, 4).forEach(this::change);
        publishThrough(5);
        restartFromNothing();

        LongStream.of(0, 2).forEach(this::change);
        publishThrough(2);
        assertThat(view.lastRevision()).isEqualTo(5);
        LongStream.of(4, 6).forEach(this::change);
        publishThrough(6);

        try (DeltaReader reader = view.deltas(folder)) {
            assertThat(drain(reader)).containsExactly("0:1", "1:0", "2:1", "3:0", "4:1", "5:0", "6:1");
        }
    }

    @Test
    void aReplayThatDiffersFromWhatWasPublishedIsCaught() {
        LongStream.of(0, 2, 4).forEach(this::change);
        publishThrough(4);
        restartFromNothing();

        LongStream.of(0, 1, 4).forEach(this::change);

        assertThat(codeOf(() -> publishThrough(5))).isEqualTo(ErrorCode.REPLAY_DIVERGED);
        assertThat(view.lastRevision()).isEqualTo(4);
    }

    @Test
    void aTornHeadSlotLeavesTheHeadBeforeIt() throws IOException {
        change(0);
        publishThrough(0);
        publishThrough(1);
        byte[] head = Files.readAllBytes(view.files().head());
        head[FileKind.HEADER_BYTES + 5] ^= 1;
        Files.write(view.files().head(), head);

        assertThat(view.lastRevision()).isZero();
    }

    private void restartFromNothing() {
        writer.close();
        writer = openWriter();
    }

    private void change(long revision) {
        byte[] before = revision == 0 ? null : row(writer.totals().lastChanged());
        writer.append(revision, new ArrayDeque<>(List.of(new Change(before, row(revision), 1)))::poll);
    }

    private byte[] row(long changedAt) {
        return RowWriter.rowOf(List.of(changedAt, new byte[paddingBytes]));
    }

    private void publishThrough(long revision) {
        while (commits.lastVersion() < BASIS + revision) {
            commits.append(new Commit(
                            commits.lastVersion() + 1,
                            "shop",
                            "of " + commits.lastVersion(),
                            Instant.EPOCH,
                            Instant.EPOCH,
                            Map.of())
                    .encode());
        }
        commits.flush();
        writer.publishThrough(revision);
    }

    private long changedAt(long revision) {
        try (Changes rows = view.rows(revision, folder)) {
            Change only = rows.next();
            assertThat(rows.next()).isNull();
            return (Long) RowReader.valuesOf(only.after()).get(0);
        }
    }

    /** Each published revision as "revision:changes". */
    private static List<String> drain(DeltaReader reader) {
        List<String> revisions = new ArrayList<>();
        while (reader.nextRevision()) {
            long changes =
                    Stream.generate(reader::next).takeWhile(Objects::nonNull).count();
            StoredManifest manifest = reader.manifest();
            assertThat(manifest.commit().transaction()).isEqualTo("of " + manifest.revision());
            assertThat(manifest.totals().rows()).isEqualTo(1);
            revisions.add(manifest.revision() + ":" + changes);
        }
        return revisions;
    }

    private static ErrorCode codeOf(Runnable action) {
        return catchThrowableOfType(LockstepException.class, action::run).code();
    }
}
