package dev.lockstep.debezium.json.internal.file;

import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.debezium.json.internal.input.ByteInput;
import dev.lockstep.debezium.json.internal.input.FileInput;
import dev.lockstep.debezium.json.internal.input.GzipInput;
import dev.lockstep.debezium.json.internal.input.StreamInput;
import dev.lockstep.debezium.json.internal.input.StrictGzipStream;
import dev.lockstep.debezium.json.internal.input.Utf8Input;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.spi.Notices;
import dev.lockstep.spi.internal.source.CatalogSource;
import dev.lockstep.spi.source.SourceContext;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Debezium's JSON change events from a file or a stream. docs/reference/debezium-events.md gives the rules. */
public final class EventFile implements CatalogSource {
    private final String name;
    private final ByteInput input;

    /** Null for a stream or a named pipe, which can be read only once. */
    private final @Nullable Path file;

    private final Notices notices;
    private ConnectorSettings settings = ConnectorSettings.NONE;
    private volatile boolean stopped;

    private EventFile(String name, ByteInput input, @Nullable Path file, Notices notices) {
        this.file = file;
        this.name = name;
        this.input = new Utf8Input(input);
        this.notices = notices;
    }

    /**
     * Opens a file, or fails with FILE_UNREADABLE. A named pipe is read as a stream.
     *
     * @param notices takes sentences for the user, on the thread that calls {@link #run}
     */
    public static EventFile of(Path file, Notices notices) {
        try {
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            if (attributes.isDirectory()) {
                throw new IOException("it is a folder");
            }
            ByteInput input = attributes.isRegularFile()
                    ? regular(file, attributes)
                    : new StreamInput(() -> Files.newInputStream(file));
            return new EventFile(file.toString(), input, attributes.isRegularFile() ? file : null, notices);
        } catch (IOException e) {
            throw unreadable(file.toString(), e);
        }
    }

    private static ByteInput regular(Path file, BasicFileAttributes attributes) throws IOException {
        try (InputStream start = Files.newInputStream(file)) {
            return StrictGzipStream.startsWith(start.read())
                    ? new GzipInput(file)
                    : new FileInput(file, attributes.fileKey());
        }
    }

    /** Takes over a stream, which serves one run and must start with the first event that the store ever read. */
    public static EventFile of(String name, InputStream stream, Notices notices) {
        return new EventFile(name, new StreamInput(() -> stream), null, notices);
    }

    /** Says, before the run, how the connector that wrote the events was set. */
    public EventFile writtenWith(ConnectorSettings connector) {
        settings = connector;
        return this;
    }

    @Override
    public Optional<Catalog> catalog() {
        return Optional.ofNullable(file).map(path -> new Catalog() {
            @Override
            public Optional<Relation> find(RelationName table) {
                return findEmbedded(path, table);
            }

            @Override
            public boolean isFallback() {
                return true;
            }
        });
    }

    private Optional<Relation> findEmbedded(Path path, RelationName table) {
        try (ByteInput again = new Utf8Input(regular(path, Files.readAttributes(path, BasicFileAttributes.class)))) {
            return EmbeddedTables.find(table, new RecordSplitter(again, true), settings);
        } catch (IOException e) {
            throw unreadable(name, e);
        } catch (LockstepException e) {
            // The table's name may be a typo in the flow, which is the better error to report. A run reports the bad
            // line.
            if (e.code().errorClass() == ErrorClass.BAD_DATA) {
                return Optional.empty();
            }
            throw e;
        }
    }

    @Override
    public void run(SourceContext context, boolean untilIdle) {
        try {
            new EventFileRun(name, input, settings, context, () -> stopped, notices).run(untilIdle);
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    @Override
    public void stop() {
        stopped = true;
    }

    @Override
    public void close() {
        stop();
        try {
            input.close();
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    private static LockstepException unreadable(String name, IOException cause) {
        String reason = cause instanceof NoSuchFileException
                ? "there is no such file"
                : cause instanceof AccessDeniedException ? "permission is denied" : cause.getMessage();
        return ErrorCode.FILE_UNREADABLE
                .error("cannot read the events: " + reason, cause)
                .with(Fact.FILE, name);
    }
}
