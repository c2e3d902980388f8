package dev.lockstep.transaction.internal;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.util.ArrayList;
import java.util.List;

/**
 * The old row versions that {@link VersionedTables} has not put into the store yet, oldest first. Mostly nobody asks for them
 * before they are swept, and then they have cost only a copy.
 */
final class RecentHistory {
    private static final int CHUNK_BYTES = 256 << 10;

    @FunctionalInterface
    interface Target {
        void replaced(long version, byte[] address, boolean byDeletion, byte[] old);
    }

    private final List<byte[]> chunks = new ArrayList<>();
    private final ByteSink open = new ByteSink();
    private long bytes;
    private long newestVersion;
    private boolean hasDeletions;

    /** Whether a row is small enough to wait here. A larger one would be in memory three more times on its way. */
    static boolean accepts(byte[] address, byte[] old) {
        return old.length <= CHUNK_BYTES - address.length;
    }

    void add(long version, byte[] address, boolean byDeletion, byte[] old) {
        newestVersion = version;
        hasDeletions |= byDeletion;
        open.putUnsigned(version).putByte(byDeletion ? 1 : 0).putBytes(address).putBytes(old);
        if (open.size() >= CHUNK_BYTES) {
            bytes += open.size();
            chunks.add(open.take());
        }
    }

    long bytes() {
        return bytes + open.size();
    }

    /** Whether a reader at a version may need any of it. */
    boolean reachesPast(long version) {
        return newestVersion > version;
    }

    /** Forgets all of it unread, if no reader from a version on needs any, and no deleted row is waiting to be forgotten with it. */
    void dropIfSpent(long horizon) {
        if (!reachesPast(horizon) && !hasDeletions) {
            clear();
        }
    }

    /** Hands over all of it, and forgets it. */
    void drainTo(Target target) {
        chunks.add(open.take());
        for (byte[] chunk : chunks) {
            for (ByteSource in = new ByteSource(chunk); in.hasRemaining(); ) {
                long version = in.getUnsigned();
                boolean byDeletion = in.getByte() == 1;
                target.replaced(version, in.getBytes(), byDeletion, in.getBytes());
            }
        }
        clear();
    }

    private void clear() {
        chunks.clear();
        open.truncate(0);
        bytes = 0;
        newestVersion = 0;
        hasDeletions = false;
    }
}
