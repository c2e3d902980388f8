package dev.lockstep.format.internal.file;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;

/** An open file that is read and written by offset, and fails with catalogued errors. */
public final class StoreFile implements AutoCloseable {
    /**
     * Limits one read or write, since the JDK copies through a native buffer of the request's size and keeps that
     * buffer.
     */
    private static final int MAX_TRANSFER_BYTES = 1 << 20;

    private final Path path;
    private final FileChannel channel;

    private StoreFile(Path path, StandardOpenOption... options) {
        this.path = path;
        this.channel = Disk.attempt(path, () -> FileChannel.open(path, Set.of(options), Permissions.ofNewFile(path)));
    }

    public static StoreFile read(Path path) {
        return new StoreFile(path, READ);
    }

    public static StoreFile update(Path path) {
        return new StoreFile(path, READ, WRITE);
    }

    /** A new, empty file, in place of any old one. */
    public static StoreFile createEmpty(Path path) {
        StoreFile file = new StoreFile(path, READ, WRITE, CREATE, TRUNCATE_EXISTING);
        try {
            Permissions.inheritOwner(path);
            return file;
        } catch (RuntimeException | Error e) {
            file.close();
            throw e;
        }
    }

    /** A new file that holds only its header, in place of any old one. */
    public static StoreFile create(Path path, FileKind kind) {
        StoreFile file = createEmpty(path);
        try {
            Permissions.inherit(path);
            file.write(0, kind.header(), FileKind.HEADER_BYTES);
            return file;
        } catch (RuntimeException | Error e) {
            file.close();
            throw e;
        }
    }

    public Path path() {
        return path;
    }

    public long size() {
        return Disk.attempt(path, channel::size);
    }

    /** Gives the number of bytes read, which is short only at the end of the file. */
    public int read(long offset, byte[] into, int from, int length) {
        int done = 0;
        while (done < length) {
            ByteBuffer part = ByteBuffer.wrap(into, from + done, Math.min(length - done, MAX_TRANSFER_BYTES));
            long at = offset + done;
            int count = Disk.attempt(path, () -> channel.read(part, at));
            if (count < 0) {
                break;
            }
            done += count;
        }
        return done;
    }

    public void write(long offset, byte[] bytes, int length) {
        int done = 0;
        while (done < length) {
            ByteBuffer part = ByteBuffer.wrap(bytes, done, Math.min(length - done, MAX_TRANSFER_BYTES));
            long at = offset + done;
            done += Disk.attempt(path, () -> channel.write(part, at));
        }
    }

    public void truncate(long size) {
        Disk.attempt(path, () -> channel.truncate(size));
    }

    public void sync() {
        try {
            channel.force(false);
        } catch (IOException e) {
            throw Disk.failed(path, e);
        }
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw Disk.failed(path, e);
        }
    }
}
