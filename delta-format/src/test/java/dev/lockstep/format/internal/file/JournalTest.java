package dev.lockstep.format.internal.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalTest {
    @TempDir
    Path folder;

    private Journal journal() {
        return new Journal(folder, FileKind.LOG);
    }

    @Test
    void aTailTornAtAnyByteLeavesOnlyWholeEntries() throws IOException {
        List<Long> ends = new ArrayList<>();
        try (JournalWriter writer = JournalWriter.recover(journal(), Journal.NONE)) {
            for (long number = 1; number <= 3; number++) {
                append(writer, number, "a", "b");
                writer.sync();
                ends.add(Files.size(segment(1)));
            }
        }
        byte[] whole = Files.readAllBytes(segment(1));

        for (int length = 0; length <= whole.length; length++) {
            long kept = length;
            long survivors = ends.stream().filter(end -> end <= kept).count();
            Disk.list(folder).forEach(Disk::delete);
            Files.write(segment(1), Arrays.copyOf(whole, length));
            try (JournalWriter writer = JournalWriter.recover(journal(), Journal.NONE)) {
                append(writer, survivors + 1, "a", "b");
                writer.flush();
                assertThat(read(0, survivors + 1)).hasSize(2 * ((int) survivors + 1));
            }
        }
    }

    @Test
    void anEntryOfManyFramesCountsOnlyWithItsLast() {
        String large = "x".repeat(100_000);
        try (JournalWriter writer = JournalWriter.recover(journal(), Journal.NONE)) {
            append(writer, 1, large, large, large);
            writer.begin(2);
            IntStream.range(0, 9).forEach(i -> writer.record().putString(large));
        }

        try (JournalWriter writer = JournalWriter.recover(journal(), Journal.NONE)) {
            assertThat(writer.last()).isEqualTo(1);
            append(writer, 2, "small");
            writer.flush();
        }
        assertThat(read(0, 2)).containsExactly("1:" + large, "1:" + large, "1:" + large, "2:small");
    }

    @Test
    void damageBeforeADurableEntryIsReportedAndNothingIsCut() throws IOException {
        try (JournalWriter writer = JournalWriter.recover(journal(), Journal.NONE)) {
            append(writer, 1, "one");
            append(writer, 2, "two");
            writer.sync();
        }
        byte[] whole = Files.readAllBytes(segment(1));

        for (int at = FileKind.HEADER_BYTES; at < whole.length; at++) {
            byte[] damaged = whole.clone();
            damaged[at] ^= 4;
            Files.write(segment(1), damaged);
            assertThat(codeOf(() -> JournalWriter.recover(journal(), 2))).isEqualTo(ErrorCode.STORE_DAMAGED);
            assertThat(codeOf(() -> read(0, 2))).isEqualTo(ErrorCode.STORE_DAMAGED);
            assertThat(segment(1)).hasBinaryContent(damaged);
        }
    }

    @Test
    void aLaterFormatIsRefusedAndKept() throws IOException {
        Files.write(
                segment(1),
                new ByteSink().putRaw("LKSTslog".getBytes(UTF_8)).putInt(2).take());

        assertThat(codeOf(() -> JournalWriter.recover(journal(), Journal.NONE)))
                .isEqualTo(ErrorCode.STORE_FORMAT_NEWER);
        assertThat(segment(1)).exists();
    }

    @Test
    void readersCrossSegmentsAndNoticeOneThatIsGone() {
        String megabyte = "x".repeat(1 << 20);
        try (JournalWriter writer = JournalWriter.recover(journal(), Journal.NONE)) {
            LongStream.rangeClosed(1, 40).forEach(number -> append(writer, number, megabyte));
            writer.flush();
            assertThat(journal().segments()).containsExactly(1L, 17L, 33L);
            assertThat(read(14, 35)).hasSize(21);

            writer.closedSegments().stream()
                    .filter(segment -> segment.last() <= 31)
                    .forEach(segment -> Disk.delete(segment.path()));

            assertThat(read(16, 40)).hasSize(24);
            assertThat(codeOf(() -> read(15, 40))).isEqualTo(ErrorCode.STORE_DAMAGED);
        }
    }

    @Test
    void aDocumentWithAFlippedBitIsNeverServed() throws IOException {
        AtomicFile document = new AtomicFile(folder.resolve("catalog"), FileKind.CATALOG);
        document.write(new ByteSink().putString("contents"));
        assertThat(document.read().map(ByteSource::getString)).contains("contents");
        byte[] bytes = Files.readAllBytes(document.path());
        bytes[bytes.length - 1] ^= 1;
        Files.write(document.path(), bytes);

        assertThat(codeOf(document::read)).isEqualTo(ErrorCode.STORE_DAMAGED);
    }

    private Path segment(long first) {
        return journal().segment(first);
    }

    private static void append(JournalWriter writer, long number, String... records) {
        writer.begin(number);
        Stream.of(records).forEach(record -> writer.record().putString(record));
        writer.commit();
    }

    private List<String> read(long after, long through) {
        List<String> records = new ArrayList<>();
        try (JournalReader reader = journal().readAfter(after)) {
            while (reader.nextInSequence(through)) {
                for (ByteSource record = reader.record(); record != null; record = reader.record()) {
                    records.add(reader.number() + ":" + record.getString());
                }
            }
        }
        return records;
    }

    private static ErrorCode codeOf(Runnable action) {
        return catchThrowableOfType(LockstepException.class, action::run).code();
    }
}
