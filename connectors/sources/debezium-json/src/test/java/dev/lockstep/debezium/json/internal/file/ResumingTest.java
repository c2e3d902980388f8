package dev.lockstep.debezium.json.internal.file;

import static dev.lockstep.debezium.json.internal.Events.ITEMS;
import static dev.lockstep.debezium.json.internal.Events.event;
import static dev.lockstep.debezium.json.internal.Events.insert;
import static dev.lockstep.debezium.json.internal.Events.item;
import static dev.lockstep.debezium.json.internal.Events.lines;
import static dev.lockstep.debezium.json.internal.Events.snapshotRow;
import static dev.lockstep.format.error.ErrorCode.EVENT_MALFORMED;
import static dev.lockstep.format.error.ErrorCode.SOURCE_MISMATCH;
import static dev.lockstep.format.error.ErrorCode.VALUE_INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.debezium.json.internal.MemoryStore;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Type;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResumingTest extends EventFileFixture {
    @Test
    void aSecondRunAddsNothingAndAnAppendedFileContinues() throws IOException {
        run(snapshotRow(1, "last"), insert(7, 2));
        run();
        assertThat(store.transactions()).containsExactly("snapshot", "7");

        run(insert(8, 3));
        assertThat(store.changes()).containsExactly(List.of("+1 s"), List.of("+2 a"), List.of("+3 a"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n", ""})
    void aFileWithoutAFinalNewlineContinuesToo(String joint) throws IOException {
        write(insert(7, 1));
        run();
        append(joint + insert(8, 2));
        run();
        run();
        assertThat(store.changes()).containsExactly(List.of(), List.of("+1 a"), List.of("+2 a"));
    }

    @Test
    void thePositionHasItsDocumentedForm() throws IOException {
        String first = insert(7, 1);
        String second = insert(8, 2);
        run(first, second);

        assertThat(store.position())
                .contains("json1:2:%d:%d:%x:%x::items=public:8"
                        .formatted(first.length() + 1, second.length(), crc32c(second), crc32c(first)));
    }

    @Test
    void aChangedFileIsRefused() throws IOException {
        run(insert(7, 1), insert(8, 2), insert(9, 3));
        List<String> changed = List.of(
                "",
                lines(insert(7, 1), insert(8, 2)),
                lines(insert(7, 1), insert(8, 5), insert(9, 3), insert(10, 4)),
                lines(insert(8, 2), insert(7, 1), insert(9, 3)),
                lines(insert(7, 1), insert(8, 2), insert(9, 33)),
                "not JSON at all\n".repeat(100));
        for (String text : changed) {
            write(text);
            refusal(SOURCE_MISMATCH, 3);
        }
        assertThat(store.transactions()).containsExactly("snapshot", "7", "8", "9");
    }

    @Test
    void aLargeFileResumesBySeekingAndKeepsCountingLines() throws IOException {
        String large = "x".repeat((int) RecordSplitter.COMPARED_BYTES);
        run(event("c", "null", item(1, large), ",'txId':7"), insert(8, 2));
        assertThat(store.rows(0).get(0).get(1)).isEqualTo(large);

        overwrite(0, '?');
        run(insert(9, 3));
        refusal(EVENT_MALFORMED, 4, "oops");
        assertThat(store.transactions()).containsExactly("snapshot", "7", "8", "9");

        overwrite(Files.size(file) - "c\"}\noops\n".length(), 'u');
        refusal(SOURCE_MISMATCH, 3);
    }

    @Test
    void thePositionOfAnotherKindOfSourceIsRefused() {
        store.beginSnapshot(store.wanted());
        store.commitSnapshot(Instant.EPOCH, "{\"lsn\":31506712}");
        LockstepException error = catchThrowableOfType(LockstepException.class, () -> run(insert(7, 1)));

        assertThat(error.code()).isEqualTo(SOURCE_MISMATCH);
        assertThat(error.facts()).containsOnlyKeys(Fact.FILE);
    }

    @Test
    void aStreamMustRepeatWhatWasReadAndThenContinues() {
        pipe(insert(7, 1));
        pipe(insert(7, 1));
        pipe(insert(7, 1), insert(8, 2));
        LockstepException error = catchThrowableOfType(LockstepException.class, () -> pipe(insert(9, 3)));

        assertThat(error.code()).isEqualTo(SOURCE_MISMATCH);
        assertThat(store.changes()).containsExactly(List.of(), List.of("+1 a"), List.of("+2 a"));
    }

    @Test
    void whatEarlierRunsSawSettlesAStringThatIsBothBase64AndANumber() throws IOException {
        store = new MemoryStore(MemoryStore.table(ITEMS.name(), 0, MemoryStore.column("n", Type.numeric(12, 2))));
        run(event("c", "null", "{'n':'Sw=='}", ""));
        run(event("c", "null", "{'n':'1234'}", ""));
        // 1234 is the bytes d7 6d f8.
        assertThat(store.rows(0)).containsExactly(List.of("0.75"), List.of("-26588.24"));

        refusal(VALUE_INVALID, 4, event("c", "null", "{'n':'1.50'}", ""), event("c", "null", "{'n':'1234'}", ""));
    }

    private void overwrite(long offset, char with) throws IOException {
        try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
            bytes.seek(offset);
            bytes.write(with);
        }
    }

    private static long crc32c(String text) {
        CRC32C crc = new CRC32C();
        crc.update(text.getBytes(UTF_8));
        return crc.getValue();
    }
}
