package dev.lockstep.benchmarks.workload;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Fills an input's files with the first changes that it is given, up to a limit. */
final class InputWriter implements Consumer<Change>, Closeable {
    private final DebeziumEncoder encoder;
    private final InputFiles files;
    private final long limit;
    private final Map<Path, OutputStream> streams = new HashMap<>();
    private final Map<String, OutputStream> tableStreams = new HashMap<>();
    private final OutputStream allTables;
    private long events;

    InputWriter(InputFiles files, DebeziumEncoder encoder, long limit) throws IOException {
        this.encoder = encoder;
        this.files = files;
        this.limit = limit;
        Files.createDirectories(files.folder());
        allTables = open(files.allTables());
        for (Table table : files.tables()) {
            if (!files.only(table).equals(files.allTables())) {
                tableStreams.put(table.name(), open(files.only(table)));
            }
        }
    }

    private OutputStream open(Path file) throws IOException {
        OutputStream stream = new BufferedOutputStream(Files.newOutputStream(file), 1 << 16);
        streams.put(file, stream);
        return stream;
    }

    @Override
    public void accept(Change change) {
        if (events == limit) {
            return;
        }
        try {
            byte[] line = encoder.encode(change, events++);
            allTables.write(line);
            OutputStream ownTable = tableStreams.get(change.table());
            if (ownTable != null) {
                ownTable.write(line);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot write to " + files.folder() + ": " + e.getMessage(), e);
        }
    }

    long events() {
        return events;
    }

    /** Also syncs the files, or their write-back would slow the first engine that calls fsync. */
    @Override
    public void close() throws IOException {
        for (Map.Entry<Path, OutputStream> stream : streams.entrySet()) {
            stream.getValue().close();
            try (FileChannel file = FileChannel.open(stream.getKey(), StandardOpenOption.WRITE)) {
                file.force(true);
            }
        }
    }
}
