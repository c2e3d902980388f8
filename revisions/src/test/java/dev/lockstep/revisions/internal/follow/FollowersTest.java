package dev.lockstep.revisions.internal.follow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.output.DeltaOutput;
import dev.lockstep.format.internal.row.ColumnChange;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.revisions.StoreReader;
import dev.lockstep.revisions.internal.CommitIndex;
import dev.lockstep.revisions.internal.DeltaReader;
import dev.lockstep.revisions.internal.ImageResources;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.PublishWatch;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.revisions.internal.RevisionWriter;
import dev.lockstep.revisions.internal.ViewDescriptor;
import dev.lockstep.revisions.internal.follow.ViewFollower.Start;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A view without a key, to which each revision adds two copies of one row. The test plays the engine while the loop waits. */
class FollowersTest {
    private static final Schema SCHEMA = new Schema(List.of(new Column("n", Type.BIGINT, false)), Optional.empty());

    private final List<String> seen = new ArrayList<>();
    private final List<RevisionWriter> writers = new ArrayList<>();
    private RevisionStore store;
    private CommitIndex commits;
    private ViewReader reader;
    private Listing listing;
    private RevisionWriter writer;
    private long revisions;

    @BeforeEach
    void activate(@TempDir Path folder) {
        store = new RevisionStore(folder);
        store.list(List.of());
        commits = new CommitIndex(store);
        reader = StoreReader.open(folder).reader("v");
        rebuild();
    }

    @AfterEach
    void close() {
        reader.close();
        writers.forEach(RevisionWriter::close);
        commits.close();
    }

    private void rebuild() {
        listing = Listing.of(new ViewDescriptor("v", UUID.randomUUID(), SCHEMA, commits.lastVersion() + 1));
        store.list(List.of(listing));
        writer = RevisionWriter.open(
                store, listing.view(), Totals.NONE, new ImageResources(store.folder(), Runnable::run, seen::add));
        writers.add(writer);
        revisions = 0;
    }

    private void publish(int count) {
        for (long end = revisions + count; revisions < end; revisions++) {
            Change twice = new Change(null, RowWriter.rowOf(List.of(revisions)), 2);
            writer.append(revisions, new ArrayDeque<>(List.of(twice))::poll);
            commits.append(new Commit(commits.lastVersion() + 1, "shop", null, Instant.EPOCH, Instant.EPOCH, Map.of())
                    .encode());
            commits.flush();
            writer.publishThrough(revisions);
        }
    }

    private void fail() {
        writer.fail(ErrorCode.VALUE_INVALID.error("bad").with(Fact.REVISION, revisions));
    }

    /** Each wait runs the next of these, and the loop finishes after the last. */
    private FollowLoop loop(Runnable... duringWaits) {
        Queue<Runnable> steps = new ArrayDeque<>(List.of(duringWaits));
        PublishWatch watch = new PublishWatch() {
            @Override
            public void await(List<Path> folders, long nanos) {
                steps.remove().run();
            }

            @Override
            public void close() {}
        };
        return FollowLoop.on(watch).finishingWhen(steps::isEmpty);
    }

    private RevisionFollower<RuntimeException> byName(Start start) {
        ViewFollower follower = new ViewFollower(
                reader,
                "v",
                start,
                ViewFollower.Handler.of(
                        whole -> seen.add("load " + whole.manifest().revision()),
                        delta -> seen.add("delta " + delta.manifest().revision())));
        return () -> follower.advance(Duration.ZERO);
    }

    @ParameterizedTest
    @CsvSource({"NEWEST, load 1; delta 2; load 1; load 5", "OLDEST, load 0; delta 1; delta 2; load 0; delta 1; load 5"})
    void aNameIsFollowedThroughARebuildAndPastRetention(Start start, String expected) throws InterruptedException {
        loop(() -> publish(2), () -> publish(1), this::rebuild, () -> publish(2), () -> {
                    publish(4);
                    store.list(List.of(listing.withOldest(4)));
                    // This read makes the reader drop its open files, from which it could go on while they are there.
                    assertThat(reader.newest(Duration.ZERO)).hasValueSatisfying(revision -> revision.close());
                })
                .run(byName(start));

        assertThat(String.join("; ", seen)).isEqualTo(expected);
    }

    @Test
    void aFailureComesAfterTheLastGoodRevision() {
        publish(2);
        fail();

        assertThrows(ErrorCode.VALUE_INVALID, () -> loop().run(byName(Start.OLDEST)));
        assertThat(seen).containsExactly("load 0", "delta 1");
    }

    @Test
    void aRetirementIsThrown() {
        publish(1);

        assertThrows(
                ErrorCode.VIEW_RETIRED,
                () -> loop(() -> store.list(List.of(listing.as(Listing.Role.RETIRED))))
                        .run(byName(Start.NEWEST)));
    }

    @Test
    void aStopDoesNotWaitForTheBacklog() throws InterruptedException {
        publish(5);

        loop().stoppingWhen(() -> seen.size() == 2).run(byName(Start.OLDEST));

        assertThat(seen).containsExactly("load 0", "delta 1");
    }

    private DeltaOutput output(Runnable atCommit) {
        return new DeltaOutput() {
            @Override
            public void changeColumns(ColumnChange change) {
                throw new AssertionError("the view keeps its columns");
            }

            @Override
            public void change(long revision, byte @Nullable [] before, byte @Nullable [] after) {
                seen.add("+");
            }

            @Override
            public void commit(StoredManifest manifest) {
                seen.add("commit " + manifest.revision());
                atCommit.run();
            }

            @Override
            public void flush() {
                seen.add("flush");
            }
        };
    }

    @Test
    void anIdentityIsStreamedUntilItFails() throws Exception {
        publish(2);
        try (DeltaReader deltas = store.view("v").deltasAfter(0)) {
            IdentityFollower follower = new IdentityFollower(deltas, output(() -> {}));
            Runnable lastRevision = () -> {
                publish(1);
                fail();
                follower.requireMoreToCome();
            };

            loop(() -> {}, lastRevision, () -> seen.add("a wait too many")).run(follower);

            assertThat(seen).containsExactly("+", "+", "commit 1", "flush", "flush", "+", "+", "commit 2", "flush");
            assertThrows(ErrorCode.VALUE_INVALID, follower::throwIfEnded);
            assertThrows(ErrorCode.VALUE_INVALID, follower::requireMoreToCome);
        }
    }

    @Test
    void aRoundEndsAlthoughTheWriterIsFaster() throws Exception {
        publish(2);
        try (DeltaReader deltas = store.view("v").deltasAfter(0)) {
            loop().run(new IdentityFollower(deltas, output(() -> publish(2))));
        }

        assertThat(seen).containsExactly("+", "+", "commit 1", "flush");
    }

    @Test
    void aRebuildEndsTheStreamOfAnIdentity() {
        publish(1);
        try (DeltaReader deltas = store.view("v").deltasAfter(0)) {
            assertThrows(
                    ErrorCode.VIEW_RESET,
                    () -> loop(this::rebuild).run(new IdentityFollower(deltas, output(() -> {}))));
        }
    }

    private static void assertThrows(ErrorCode code, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        LockstepException.class,
                        error -> assertThat(error.code()).isEqualTo(code));
    }
}
