package dev.lockstep.database.internal;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.lockstep.format.internal.file.Disk;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * One table's transactions, waiting in a scratch file that no crash leaves behind. A change is its length and its bytes,
 * and a commit is a zero and the ordinal of the position at which it ends. One thread at a time may use it.
 */
final class ChangeSpool implements AutoCloseable {
    private static final int BUFFER_BYTES = 1 << 16;
    private static final int COMMIT = 0;

    private final Path path;
    private final SeekableByteChannel file;
    private final DataOutputStream out;
    private long writtenBytes;
    private long committedBytes;

    ChangeSpool(Path folder) {
        path = folder.resolve("spool-" + UUID.randomUUID());
        file = Disk.attempt(path, () -> Files.newByteChannel(path, CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE));
        out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES));
    }

    void add(TableChange change) {
        byte[] bytes = change.encode();
        writtenBytes += Disk.attempt(path, () -> {
            out.writeInt(bytes.length);
            out.write(bytes);
            return Integer.BYTES + bytes.length;
        });
    }

    void commit(long ordinal) {
        if (writtenBytes > committedBytes) {
            writtenBytes += Disk.attempt(path, () -> {
                out.writeInt(COMMIT);
                out.writeLong(ordinal);
                return Integer.BYTES + Long.BYTES;
            });
            committedBytes = writtenBytes;
        }
    }

    /** Forgets the changes since the last commit. */
    void discard() {
        writtenBytes = Disk.attempt(path, () -> {
            out.flush();
            return file.truncate(committedBytes).position();
        });
    }

    /** Hands over the changes of the transactions that ended after a position. Nothing may be added afterwards. */
    void replayAfter(long ordinal, Consumer<TableChange> changes) {
        discard();
        replayFrom(Disk.attempt(path, () -> offsetAfter(ordinal)), changes);
    }

    /** Hands over all committed changes. Nothing may be added afterwards. */
    void replay(Consumer<TableChange> changes) {
        discard();
        replayFrom(0, changes);
    }

    private long offsetAfter(long ordinal) throws IOException {
        DataInputStream in = readFrom(0);
        long transactionStart = 0;
        for (long offset = 0; offset < committedBytes; ) {
            int length = in.readInt();
            if (length != COMMIT) {
                in.skipNBytes(length);
                offset += Integer.BYTES + length;
            } else if (Long.compareUnsigned(ordinal, in.readLong()) < 0) {
                break;
            } else {
                offset += Integer.BYTES + Long.BYTES;
                transactionStart = offset;
            }
        }
        return transactionStart;
    }

    private void replayFrom(long start, Consumer<TableChange> changes) {
        DataInputStream in = Disk.attempt(path, () -> readFrom(start));
        for (long offset = start; offset < committedBytes; ) {
            int length = Disk.attempt(path, in::readInt);
            byte[] entry = Disk.attempt(path, () -> in.readNBytes(length == COMMIT ? Long.BYTES : length));
            if (length != COMMIT) {
                changes.accept(TableChange.decode(entry));
            }
            offset += Integer.BYTES + entry.length;
        }
    }

    private DataInputStream readFrom(long offset) throws IOException {
        return new DataInputStream(
                new BufferedInputStream(Channels.newInputStream(file.position(offset)), BUFFER_BYTES));
    }

    @Override
    public void close() {
        Disk.attempt(path, () -> {
            file.close();
            return path;
        });
    }
}
