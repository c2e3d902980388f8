package dev.lockstep.format.internal.file;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.BiFunction;

/** A small file that is replaced whole, so a reader or a crash finds the old contents or the new. */
public record AtomicFile(Path path, FileKind kind) {
    /** Durable on return. */
    public void write(ByteSink contents) {
        ByteSink body = new ByteSink()
                .putInt(Checksums.of(contents.array(), 0, contents.size()))
                .putRaw(contents.array(), 0, contents.size());
        try (StoreFile draft = StoreFile.create(Disk.draftOf(path), kind)) {
            draft.write(FileKind.HEADER_BYTES, body.array(), body.size());
            draft.sync();
        }
        Disk.publish(Disk.draftOf(path), path);
    }

    /** The contents, or nothing if the document was never written. */
    public Optional<ByteSource> read() {
        return read((contents, format) -> contents);
    }

    /** The same for a kind that has had several formats. {@code decoder} takes the contents and their format version. */
    public <T> Optional<T> read(BiFunction<ByteSource, Integer, T> decoder) {
        if (Files.notExists(path)) {
            return Optional.empty();
        }
        try (StoreFile file = StoreFile.read(path)) {
            int format = kind.checkHeader(file);
            byte[] body = new byte[Math.toIntExact(file.size() - FileKind.HEADER_BYTES)];
            int length = file.read(FileKind.HEADER_BYTES, body, 0, body.length) - Integer.BYTES;
            if (length < 0 || ByteBuffer.wrap(body).getInt() != Checksums.of(body, Integer.BYTES, length)) {
                throw Disk.damaged(path, "its checksum is wrong");
            }
            return Optional.of(decoder.apply(new ByteSource().wrap(body, Integer.BYTES, body.length), format));
        }
    }
}
