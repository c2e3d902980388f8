package dev.lockstep.debezium.json.internal.file;

import static dev.lockstep.debezium.json.internal.Events.PARTS;
import static dev.lockstep.debezium.json.internal.Events.begin;
import static dev.lockstep.debezium.json.internal.Events.end;
import static dev.lockstep.debezium.json.internal.Events.insert;
import static dev.lockstep.debezium.json.internal.Events.lines;
import static dev.lockstep.debezium.json.internal.Events.markedInsert;
import static dev.lockstep.debezium.json.internal.Events.ofParts;
import static dev.lockstep.debezium.json.internal.Events.snapshotRow;
import static dev.lockstep.format.error.ErrorCode.SOURCE_MISMATCH;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.debezium.json.internal.Events;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.SourceRunner;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class FollowingTest extends EventFileFixture {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private EventFile source;
    private CompletableFuture<Void> running;

    @AfterEach
    void closeTheSource() {
        source.close();
    }

    @Test
    void aFollowedFilePublishesEachTransactionOnceItIsWhole() throws IOException {
        follow(EventFile.of(file, notices::add));
        await().until(() -> notices.contains("The input has no event yet."));

        String second = markedInsert(7, 2);
        int afterABrace = second.indexOf('}') + 1;
        append(lines(begin(7), markedInsert(7, 1)) + second.substring(0, afterABrace));
        await().until(() -> notices.contains("Transaction 7 has no END yet, so it waits."));
        assertThat(store.transactions()).containsExactly("snapshot");

        append(lines(second.substring(afterABrace)) + end(7, 2));
        awaitTransactions("snapshot", "7");
        assertThat(store.changes().get(1)).containsExactly("+1 a", "+2 a");

        append("\noops\n");
        assertThat(failure().facts()).containsEntry(Fact.LINE, "5");
    }

    @Test
    void aPauseDoesNotCloseAnInferredTransactionAndNeitherDoesAStop() throws IOException {
        append(lines(insert(7, 1)));
        follow(EventFile.of(file, notices::add));
        await().until(() -> notices.stream().anyMatch(notice -> notice.startsWith("Transaction 7 waits")));

        append(lines(insert(7, 2), insert(8, 3)));
        awaitTransactions("snapshot", "7");
        source.stop();
        assertThat(running).succeedsWithin(PATIENCE);
        assertThat(store.changes()).containsExactly(List.of(), List.of("+1 a", "+2 a"));

        run(insert(8, 4));
        assertThat(store.changes().get(2)).containsExactly("+3 a", "+4 a");
    }

    @Test
    void aFileThatIsRewrittenWhileFollowedIsRefused() throws IOException {
        followASnapshot();
        write(lines(snapshotRow(2, "last"), insert(7, 3)));
        assertThat(failure().code()).isEqualTo(SOURCE_MISMATCH);
    }

    @Test
    void aFileThatIsReplacedWhileFollowedIsRefused() throws IOException {
        followASnapshot();
        Files.move(Files.copy(file, file.resolveSibling("copy")), file, StandardCopyOption.REPLACE_EXISTING);
        assertThat(failure().code()).isEqualTo(SOURCE_MISMATCH);
    }

    @Test
    void aStopEndsTheRunWhileTheStreamBlocks() throws IOException {
        try (PipedOutputStream writer = new PipedOutputStream()) {
            follow(EventFile.of("standard input", new PipedInputStream(writer), notices::add));
            writer.write(
                    lines(snapshotRow(1, "last"), begin(7), markedInsert(7, 2)).getBytes(UTF_8));
            writer.flush();
            awaitTransactions("snapshot");

            source.stop();
            assertThat(running).succeedsWithin(PATIENCE);
            assertThat(store.hasOpenChanges()).isFalse();
        }
    }

    @Test
    void aStreamThatBreaksHasNotEnded() {
        InputStream broken = new InputStream() {
            @Override
            public int read() throws IOException {
                throw new IOException("the pipe broke");
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                return read();
            }
        };
        InputStream start =
                new ByteArrayInputStream(lines(insert(7, 1), insert(8, 2)).getBytes(UTF_8));
        follow(EventFile.of("standard input", new SequenceInputStream(start, broken), notices::add));

        assertThat(failure()).hasMessageContaining("the pipe broke");
        assertThat(store.transactions()).containsExactly("snapshot", "7");
    }

    @Test
    void aTableWantedWhileTheFileIsQuietGetsItsSnapshotAndTheOpenTransactionCountsOnce() throws IOException {
        append(lines(ofParts(insert(7, 1)), insert(7, 2), insert(8, 3), ofParts(insert(8, 4))));
        follow(EventFile.of(file, notices::add));
        await().until(() -> notices.stream().anyMatch(notice -> notice.startsWith("Transaction 8 waits")));

        store.want(5, PARTS);
        awaitTransactions("snapshot", "7", "snapshot");
        append(lines(insert(9, 5)));
        awaitTransactions("snapshot", "7", "snapshot", "8");

        assertThat(store.changes()).endsWith(List.of("+1 a"), List.of("+3 a", "+4 a"));
        assertThat(notices).doesNotHaveDuplicates();
    }

    @Test
    void aTableWantedInTheMiddleOfAStreamIsRefusedAndTheRunGoesOn() throws IOException {
        try (PipedOutputStream writer = new PipedOutputStream()) {
            follow(EventFile.of("standard input", new PipedInputStream(writer), notices::add));
            writer.write(
                    lines(snapshotRow(1, "last"), begin(7), markedInsert(7, 2)).getBytes(UTF_8));
            writer.flush();
            awaitTransactions("snapshot");

            store.want(5, PARTS);
            await().until(() -> store.refused().containsKey(5));
            writer.write(lines(end(7, 1)).getBytes(UTF_8));
            writer.flush();
            awaitTransactions("snapshot", "7");
        }
        assertThat(running).succeedsWithin(PATIENCE);
        assertThat(store.changes().get(1)).containsExactly("+2 a");
        assertThat(store.refused().get(5).code()).isEqualTo(ErrorCode.TABLE_NOT_CAPTURED);
    }

    @Test
    void aStopEndsTheWaitForAStreamToRepeatItself() throws IOException {
        run(insert(7, 1), insert(8, 2));
        store.want(5, PARTS);
        try (PipedOutputStream writer = new PipedOutputStream()) {
            follow(EventFile.of("standard input", new PipedInputStream(writer), notices::add));
            await().until(() -> Files.exists(store.scratch()));
            source.stop();
            assertThat(running).succeedsWithin(PATIENCE);
        }
        assertThat(store.wanted()).hasSize(1);
        assertThat(store.transactions()).containsExactly("snapshot", "7", "8");
    }

    @Test
    void aGzipMemberIsAppliedWhileItsPipeStaysOpen() throws IOException {
        try (PipedOutputStream writer = new PipedOutputStream()) {
            follow(EventFile.of("standard input", new PipedInputStream(writer), notices::add));
            writer.write(SavedFormsTest.gzip(lines(snapshotRow(1, "last")).getBytes(UTF_8)));
            writer.flush();

            awaitTransactions("snapshot");
        }
    }

    @ParameterizedTest
    @MethodSource("badEventsOfParts")
    void theBadEventsOfATableThatHasLeftStopNothing(String bad) throws IOException {
        store.want(5, PARTS);
        append(lines(ofParts(snapshotRow(1, "first"))));
        followASnapshot();

        store.drop(5);
        append(lines(bad, insert(8, 2), insert(9, 3)));
        awaitTransactions("snapshot", "8");
        assertThat(store.changes().get(1)).containsExactly("+2 a");
    }

    static List<String> badEventsOfParts() {
        return List.of(
                ofParts(Events.event("c", "null", "{'id':2,'name':7}", ",'txId':7")),
                ofParts(insert(7, 2)).replace("public", "archive"),
                ofParts(snapshotRow(2, "incremental")));
    }

    private void followASnapshot() throws IOException {
        append(lines(snapshotRow(1, "last")));
        follow(EventFile.of(file, notices::add));
        awaitTransactions("snapshot");
    }

    private void follow(EventFile events) {
        source = events;
        running = CompletableFuture.runAsync(
                () -> {
                    SourceRunner.run(events, store, false);
                    assertThat(Thread.interrupted()).isFalse();
                },
                task -> new Thread(task).start());
    }

    private void awaitTransactions(String... ids) {
        await().untilAsserted(() -> assertThat(store.transactions()).containsExactly(ids));
    }

    private LockstepException failure() {
        await().until(running::isDone);
        return (LockstepException)
                running.handle((none, error) -> error.getCause()).join();
    }
}
