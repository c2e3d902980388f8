package dev.lockstep.core.internal.simulation.disk;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.NonReadableChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An open file or folder. It follows its node through renames and deletion, and dies with its process. */
final class DiskChannel extends FileChannel {
    private final Storage storage;
    private final Fuse fuse;
    private final int process;
    private final Path path;
    private final Node node;
    private final boolean appends;
    private final boolean writable;
    private final boolean readable;
    private long position;
    private @Nullable FileLock lock;

    DiskChannel(Storage storage, Fuse fuse, Path path, Node node, Set<? extends OpenOption> options) {
        this.storage = storage;
        this.fuse = fuse;
        this.process = fuse.process();
        this.path = path;
        this.node = node;
        this.appends = options.contains(APPEND);
        this.writable = appends || options.contains(WRITE);
        this.readable = !writable || options.contains(READ);
    }

    Node node() {
        return node;
    }

    boolean holdsLock() {
        return lock != null && lock.isValid();
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        int count = read(into, position);
        position += Math.max(0, count);
        return count;
    }

    @Override
    public int read(ByteBuffer into, long offset) throws IOException {
        FileNode file = file();
        if (!readable) {
            throw new NonReadableChannelException();
        }
        return file.read(notNegative(offset), into);
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        long offset = position();
        int start = source.position();
        try {
            return write(source, offset);
        } finally {
            position = offset + source.position() - start;
        }
    }

    @Override
    public int write(ByteBuffer source, long offset) throws IOException {
        return storage.write(writableFile(), notNegative(offset), source);
    }

    @Override
    public long position() throws IOException {
        checkUsable();
        return appends ? size() : position;
    }

    @Override
    public FileChannel position(long offset) throws IOException {
        checkUsable();
        position = notNegative(offset);
        return this;
    }

    @Override
    public long size() throws IOException {
        return file().size();
    }

    @Override
    public FileChannel truncate(long size) throws IOException {
        storage.truncate(writableFile(), notNegative(size));
        position = Math.min(position, size);
        return this;
    }

    @Override
    public void force(boolean metadata) throws IOException {
        checkUsable();
        storage.force(path, node);
    }

    /** Only whole and exclusive locks. One that is taken gives null, as if another process held it. */
    @Override
    public @Nullable FileLock tryLock(long offset, long size, boolean shared) throws IOException {
        if (offset != 0 || size != Long.MAX_VALUE || shared) {
            throw new UnsupportedOperationException();
        }
        if (storage.isLocked(writableFile())) {
            return null;
        }
        lock = new WholeFileLock();
        return lock;
    }

    private final class WholeFileLock extends FileLock {
        private boolean released;

        WholeFileLock() {
            super(DiskChannel.this, 0, Long.MAX_VALUE, false);
        }

        @Override
        public boolean isValid() {
            return !released && isOpen() && process == fuse.process();
        }

        @Override
        public void release() {
            released = true;
        }
    }

    @Override
    protected void implCloseChannel() {
        storage.forget(this);
    }

    private void checkUsable() throws IOException {
        fuse.checkAlive(process);
        if (!isOpen()) {
            throw new ClosedChannelException();
        }
    }

    private FileNode file() throws IOException {
        checkUsable();
        if (node instanceof FileNode file) {
            return file;
        }
        throw new IOException("Is a directory");
    }

    private FileNode writableFile() throws IOException {
        FileNode file = file();
        if (!writable) {
            throw new NonWritableChannelException();
        }
        return file;
    }

    private static long notNegative(long offset) {
        if (offset < 0) {
            throw new IllegalArgumentException("negative offset " + offset);
        }
        return offset;
    }

    @Override
    public long read(ByteBuffer[] into, int from, int count) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long write(ByteBuffer[] sources, int from, int count) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long transferTo(long offset, long count, WritableByteChannel target) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long transferFrom(ReadableByteChannel source, long offset, long count) {
        throw new UnsupportedOperationException();
    }

    @Override
    public MappedByteBuffer map(MapMode mode, long offset, long size) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileLock lock(long offset, long size, boolean shared) {
        throw new UnsupportedOperationException();
    }
}
