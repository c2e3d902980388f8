package dev.lockstep.core.internal.simulation.disk;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;

/** A file's content. What a process sees is always the durable content with the unsynced changes applied in order. */
final class FileNode implements Node {
    private static final int SECTOR_BYTES = 512;

    private final Bytes durable = new Bytes();
    private final List<Unsynced> unsynced = new ArrayList<>();
    private Bytes visible = new Bytes();

    private sealed interface Unsynced {
        void applyTo(Bytes content);

        void applyAtRandom(Bytes content, Luck luck);
    }

    private record Truncation(int size) implements Unsynced {
        @Override
        public void applyTo(Bytes content) {
            content.shrinkTo(size);
        }

        @Override
        public void applyAtRandom(Bytes content, Luck luck) {
            if (luck.spares()) {
                applyTo(content);
            }
        }
    }

    private record Write(int offset, Bytes data) implements Unsynced {
        int end() {
            return offset + data.size();
        }

        @Override
        public void applyTo(Bytes content) {
            content.put(offset, data, 0, data.size());
        }

        @Override
        public void applyAtRandom(Bytes content, Luck luck) {
            if (luck.tears()) {
                tear(content, luck);
            } else if (luck.spares()) {
                applyTo(content);
            }
        }

        /** The new length and each sector reach the disk on their own. */
        private void tear(Bytes content, Luck luck) {
            if (luck.spares()) {
                content.growTo(end());
            }
            int from = offset;
            while (from < end()) {
                int to = Math.min(end(), (from / SECTOR_BYTES + 1) * SECTOR_BYTES);
                if (luck.spares()) {
                    content.put(from, data, from - offset, to - from);
                }
                from = to;
            }
        }
    }

    static long totalSize(Set<FileNode> files) {
        return files.stream().mapToLong(FileNode::size).sum();
    }

    long size() {
        return visible.size();
    }

    int read(long offset, ByteBuffer into) {
        return visible.read(offset, into);
    }

    /** Keeps {@code data}. */
    void write(long offset, Bytes data) {
        if (data.size() > 0) {
            apply(new Write(Math.toIntExact(offset), data));
        }
    }

    void truncate(long size) {
        if (size < size()) {
            apply(new Truncation((int) size));
        }
    }

    private void apply(Unsynced change) {
        change.applyTo(visible);
        unsynced.add(change);
    }

    void sync() {
        unsynced.forEach(change -> change.applyTo(durable));
        unsynced.clear();
    }

    void cutPower(Random random) {
        if (!unsynced.isEmpty()) {
            Luck luck = Luck.draw(random);
            unsynced.forEach(change -> change.applyAtRandom(durable, luck));
            unsynced.clear();
            visible = durable.copy();
        }
    }

    /** In every version of the byte, so that neither a sync nor a power cut mends it. */
    void flipBit(long bit) {
        int index = (int) (Objects.checkIndex(bit, size() * Byte.SIZE) / Byte.SIZE);
        byte mask = (byte) (1 << (bit % Byte.SIZE));
        visible.flip(index, mask);
        if (index < durable.size()) {
            durable.flip(index, mask);
        }
        for (Unsynced change : unsynced) {
            if (change instanceof Write write && write.offset() <= index && index < write.end()) {
                write.data().flip(index - write.offset(), mask);
            }
        }
    }

    @Override
    public void addFilesTo(Set<FileNode> files) {
        files.add(this);
    }
}
