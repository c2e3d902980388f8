package dev.lockstep.revisions.internal;

import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.file.Checksums;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.file.StoreFile;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Holds a {@link Head} in two checksummed slots that are overwritten in turn. Moving it costs one small write, and a
 * reader that meets a slot half written takes the other. A third slot, which readers ignore, may hold a head that is durable
 * before it is visible.
 */
final class HeadFile implements AutoCloseable {
    private static final int SLOT_BYTES = 72;
    private static final int CONTENT_BYTES = SLOT_BYTES - Integer.BYTES;
    private static final int RESERVED_SLOT = 2;
    private static final int READ_ATTEMPTS = 100;

    private final StoreFile file;
    private int nextSlot;

    /** Replaces the file with one that holds this head, durably. */
    HeadFile(Path path, Head head) {
        try (StoreFile draft = StoreFile.create(Disk.draftOf(path), FileKind.HEAD)) {
            write(draft, 0, head);
            write(draft, 1, head);
            draft.sync();
        }
        Disk.publish(Disk.draftOf(path), path);
        file = StoreFile.update(path);
    }

    void write(Head head) {
        write(file, nextSlot, head);
        nextSlot ^= 1;
    }

    /** Makes a head durable without showing it. */
    void reserve(Head head) {
        write(file, RESERVED_SLOT, head);
        file.sync();
    }

    /** The head that was last reserved in this file, if any. */
    static Optional<Head> readReserved(Path path) {
        if (Files.notExists(path)) {
            return Optional.empty();
        }
        try (StoreFile file = StoreFile.read(path)) {
            byte[] slot = new byte[SLOT_BYTES];
            file.read(FileKind.HEADER_BYTES + (long) RESERVED_SLOT * SLOT_BYTES, slot, 0, SLOT_BYTES);
            return validHeads(slot).findAny();
        }
    }

    private static void write(StoreFile file, int slot, Head head) {
        ByteSink content = new ByteSink().putSigned(head.revision());
        head.totals().write(content);
        byte[] bytes = Arrays.copyOf(content.take(), SLOT_BYTES);
        ByteBuffer.wrap(bytes).putInt(CONTENT_BYTES, Checksums.of(bytes, 0, CONTENT_BYTES));
        file.write(FileKind.HEADER_BYTES + (long) slot * SLOT_BYTES, bytes, SLOT_BYTES);
    }

    /** The newer valid slot, or nothing if the file has none. */
    static Optional<Head> read(Path path) {
        if (Files.notExists(path)) {
            return Optional.of(Head.NONE);
        }
        try (StoreFile file = StoreFile.read(path)) {
            if (!FileKind.HEAD.isHeaderOf(file)) {
                return Optional.empty();
            }
            byte[] slots = new byte[2 * SLOT_BYTES];
            Optional<Head> head = Optional.empty();
            // Tries again, since a fast writer can overwrite both slots during one read.
            for (int attempt = 0; head.isEmpty() && attempt < READ_ATTEMPTS; attempt++) {
                file.read(FileKind.HEADER_BYTES, slots, 0, slots.length);
                head = validHeads(slots).max(Comparator.comparingLong(Head::revision));
            }
            return head;
        }
    }

    /** Requires both slots of a file that nobody is writing to be valid. */
    static void check(Path path) {
        if (Files.exists(path) && !isWhole(path)) {
            throw Disk.damaged(path, "a slot fails its checksum");
        }
    }

    static boolean isWhole(Path path) {
        try (StoreFile file = StoreFile.read(path)) {
            FileKind.HEAD.checkHeader(file);
            byte[] slots = new byte[2 * SLOT_BYTES];
            file.read(FileKind.HEADER_BYTES, slots, 0, slots.length);
            return validHeads(slots).count() == 2;
        }
    }

    private static Stream<Head> validHeads(byte[] slots) {
        return Stream.iterate(0, at -> at < slots.length, at -> at + SLOT_BYTES)
                .filter(at ->
                        ByteBuffer.wrap(slots).getInt(at + CONTENT_BYTES) == Checksums.of(slots, at, CONTENT_BYTES))
                .map(at -> new ByteSource().wrap(slots, at, at + CONTENT_BYTES))
                .map(in -> new Head(in.getSigned(), Totals.read(in)));
    }

    /** Writes the head to both slots durably, so that damage to one cannot move an idle view's head back. */
    void sync(Head newest) {
        write(newest);
        file.sync();
    }

    @Override
    public void close() {
        file.close();
    }
}
