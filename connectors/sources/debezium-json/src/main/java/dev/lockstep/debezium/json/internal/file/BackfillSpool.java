package dev.lockstep.debezium.json.internal.file;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.lockstep.debezium.json.internal.capture.EventChange;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.TypedTable;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Changes in a temporary file. The latest can be taken back, and once all are written they can be read many times. */
final class BackfillSpool implements AutoCloseable {
    record Entry(long line, EventChange change) {}

    private static final int BUFFER_BYTES = 64 << 10;
    private static final int NO_ROW = -1;
    private static final List<EventChange.Action> ACTIONS = List.of(EventChange.Action.values());

    private final Map<Integer, TypedTable> tables = new HashMap<>();
    private final Path folder;
    private final FileChannel file;
    private final DataOutputStream out;
    private long size;

    BackfillSpool(Path folder) {
        this.folder = folder;
        try {
            Path path = Files.createTempFile(Files.createDirectories(folder), "snapshot", ".spool");
            file = FileChannel.open(path, READ, WRITE, DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw failed(e);
        }
        out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES));
    }

    /** In bytes. */
    long size() {
        return size;
    }

    void add(long line, EventChange change) {
        try {
            out.writeLong(line);
            tables.put(change.table().number(), change.table());
            out.writeInt(change.table().number());
            out.writeByte(ACTIONS.indexOf(change.action()));
            writeRow(change.before());
            writeRow(change.after());
            size += sizeOf(change);
        } catch (IOException e) {
            throw failed(e);
        }
    }

    private void writeRow(byte @Nullable [] row) throws IOException {
        out.writeInt(row == null ? NO_ROW : row.length);
        if (row != null) {
            out.write(row);
        }
    }

    private static long sizeOf(EventChange change) {
        return Long.BYTES + Integer.BYTES + 1 + sizeOf(change.before()) + sizeOf(change.after());
    }

    private static long sizeOf(byte @Nullable [] row) {
        return Integer.BYTES + (row == null ? 0L : row.length);
    }

    /** Goes back to an earlier {@link #size}. */
    void cutTo(long earlierSize) {
        try {
            out.flush();
            file.truncate(earlierSize);
            size = earlierSize;
        } catch (IOException e) {
            throw failed(e);
        }
    }

    /** Starts at the first change, and ends any earlier reading. */
    Reading read() {
        try {
            out.flush();
            file.position(0);
            return new Reading();
        } catch (IOException e) {
            throw failed(e);
        }
    }

    final class Reading {
        private final DataInputStream in =
                new DataInputStream(new BufferedInputStream(Channels.newInputStream(file), BUFFER_BYTES));
        private long offset;

        boolean hasNext() {
            return offset < size;
        }

        Entry next() {
            try {
                Entry entry = new Entry(
                        in.readLong(),
                        new EventChange(
                                requireNonNull(tables.get(in.readInt())),
                                ACTIONS.get(in.readByte()),
                                readRow(),
                                readRow()));
                offset += sizeOf(entry.change());
                return entry;
            } catch (IOException e) {
                throw failed(e);
            }
        }

        private byte @Nullable [] readRow() throws IOException {
            int length = in.readInt();
            if (length == NO_ROW) {
                return null;
            }
            byte[] row = new byte[length];
            in.readFully(row);
            return row;
        }
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            throw failed(e);
        }
    }

    private LockstepException failed(IOException cause) {
        return ErrorCode.STORAGE_FAILED
                .error("cannot keep the rows of a snapshot in a temporary file: " + cause.getMessage(), cause)
                .with(Fact.FILE, folder);
    }
}
