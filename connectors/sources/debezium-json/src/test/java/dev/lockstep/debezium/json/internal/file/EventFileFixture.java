package dev.lockstep.debezium.json.internal.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.debezium.json.internal.Events;
import dev.lockstep.debezium.json.internal.MemoryStore;
import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.SourceRunner;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A store and an event file that a test writes and runs, as often as it likes. */
abstract class EventFileFixture {
    final List<String> notices = new CopyOnWriteArrayList<>();
    MemoryStore store = new MemoryStore(Events.ITEMS);
    ConnectorSettings settings = ConnectorSettings.NONE;
    Path file;

    @BeforeEach
    void startWithAnEmptyFile(@TempDir Path folder) throws IOException {
        file = Files.createFile(folder.resolve("events.jsonl"));
        store.useScratch(folder.resolve("scratch"));
    }

    void write(String text) throws IOException {
        Files.writeString(file, text);
    }

    void append(String text) throws IOException {
        Files.writeString(file, text, StandardOpenOption.APPEND);
    }

    /** Appends the lines, then reads the file until idle. */
    void run(String... lines) throws IOException {
        append(Events.lines(lines));
        try (EventFile source = EventFile.of(file, notices::add).writtenWith(settings)) {
            SourceRunner.run(source, store, true);
        }
        assertThat(store.hasOpenChanges()).isFalse();
    }

    /** Reads the lines as a stream, to their end. */
    void pipe(String... lines) {
        InputStream stream = new ByteArrayInputStream(Events.lines(lines).getBytes(UTF_8));
        try (EventFile source = EventFile.of("standard input", stream, notices::add)) {
            SourceRunner.run(source, store, false);
        }
    }

    /** Like {@link #run}, which must fail at a line. */
    LockstepException refusal(ErrorCode code, long line, String... lines) {
        LockstepException error = catchThrowableOfType(LockstepException.class, () -> run(lines));
        assertThat(error).as("an error").isNotNull();
        assertThat(error.code()).as(error.report()).isEqualTo(code);
        assertThat(error.facts()).containsEntry(Fact.FILE, file.toString()).containsEntry(Fact.LINE, "" + line);
        assertThat(store.hasOpenChanges()).isFalse();
        return error;
    }
}
