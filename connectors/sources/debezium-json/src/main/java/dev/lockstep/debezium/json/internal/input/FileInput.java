package dev.lockstep.debezium.json.internal.input;

import dev.lockstep.format.error.ErrorCode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A regular file, which may grow but must not otherwise change. */
public final class FileInput implements ByteInput {
    private static final int REMEMBERED_BYTES = 4096;

    private final Path file;
    private final @Nullable Object fileKey;
    private final FileChannel channel;
    private long position;
    private byte[] lastRead = {};
    private boolean atEnd;

    public FileInput(Path file, @Nullable Object fileKey) throws IOException {
        this.file = file;
        this.fileKey = fileKey;
        this.channel = FileChannel.open(file);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (atEnd && (isReplaced() || isRewritten())) {
            throw ErrorCode.SOURCE_MISMATCH.error("the file was removed, replaced or rewritten while it was followed");
        }
        int count = channel.read(ByteBuffer.wrap(into, offset, length), position);
        atEnd = count <= 0;
        if (atEnd) {
            return 0;
        }
        position += count;
        lastRead = Arrays.copyOfRange(into, offset + Math.max(0, count - REMEMBERED_BYTES), offset + count);
        return count;
    }

    private boolean isReplaced() throws IOException {
        try {
            return !Objects.equals(
                    fileKey,
                    Files.readAttributes(file, BasicFileAttributes.class).fileKey());
        } catch (NoSuchFileException e) {
            return true;
        }
    }

    private boolean isRewritten() throws IOException {
        ByteBuffer now = ByteBuffer.allocate(lastRead.length);
        channel.read(now, position - lastRead.length);
        return !now.flip().equals(ByteBuffer.wrap(lastRead));
    }

    @Override
    public void await(long millis) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
    }

    @Override
    public boolean isFile() {
        return true;
    }

    @Override
    public void seek(long offset) {
        position = offset;
        lastRead = new byte[0];
        atEnd = false;
    }

    @Override
    public OptionalLong remaining() throws IOException {
        return OptionalLong.of(channel.size() - position);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
