package dev.lockstep.transaction.internal;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The log's last group of entries, kept in memory and sorted by table. Views that have caught up read their changes
 * here, without reading the log file or skipping other tables' changes. A group that grows too large is not cached.
 */
final class RecentEntries {
    /** Room for the transaction that fills a group. */
    private static final long EXCESS_BYTES = 6 << 20;

    private static final int SPARE_BYTES = 16 << 10;

    private final List<ByteSink> changesByTable = new ArrayList<>();
    private final long maxBytes;
    private ByteSink commits = new ByteSink();
    private long after = Long.MAX_VALUE;
    private long version;
    private long bytes;

    RecentEntries(long groupBytes) {
        maxBytes = groupBytes + EXCESS_BYTES;
    }

    /** Forgets all entries. The next one follows this version. */
    void restartAfter(long last) {
        after = last;
        version = last;
        bytes = 0;
        commits = emptied(commits);
        changesByTable.replaceAll(RecentEntries::emptied);
    }

    /** Empties a buffer, or replaces it if it has grown large, so that one burst does not hold memory for good. */
    private static ByteSink emptied(ByteSink buffer) {
        boolean isTooLarge = buffer.array().length > SPARE_BYTES + 16L * buffer.size();
        buffer.truncate(0);
        return isTooLarge ? new ByteSink() : buffer;
    }

    void begin(byte[] commit) {
        version++;
        if (hasRoomFor(commit.length)) {
            commits.putBytes(commit);
        }
    }

    void add(int table, Change change) {
        if (hasRoomFor(change.bytes() + 1L)) {
            while (changesByTable.size() <= table) {
                changesByTable.add(new ByteSink());
            }
            change.write(changesByTable.get(table).putUnsigned(version - after));
        }
    }

    private boolean hasRoomFor(long more) {
        bytes += more;
        return bytes <= maxBytes;
    }

    boolean holdsAllAfter(long wanted) {
        return bytes <= maxBytes && wanted >= after;
    }

    void commitsAfter(long wanted, long through, Consumer<byte[]> consumer) {
        ByteSource in = reader(commits);
        for (long next = after + 1; next <= through; next++) {
            byte[] commit = in.getBytes();
            if (next > wanted) {
                consumer.accept(commit);
            }
        }
    }

    /** One table's changes in a span of versions. Read them before the next log entry begins. */
    VersionedChanges changes(int table, long wanted, long through) {
        ByteSource in = table < changesByTable.size() ? reader(changesByTable.get(table)) : new ByteSource();
        return new VersionedChanges() {
            private long reached;

            @Override
            public @Nullable Change next() {
                while (reached <= through && in.hasRemaining()) {
                    reached = after + in.getUnsigned();
                    if (reached > wanted && reached <= through) {
                        return Change.read(in);
                    }
                    Change.skip(in);
                }
                return null;
            }

            @Override
            public long version() {
                return reached;
            }
        };
    }

    private static ByteSource reader(ByteSink buffer) {
        return new ByteSource().wrap(buffer.array(), 0, buffer.size());
    }
}
