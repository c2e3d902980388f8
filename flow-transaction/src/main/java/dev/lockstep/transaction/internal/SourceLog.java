package dev.lockstep.transaction.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.file.Journal;
import dev.lockstep.format.internal.file.JournalReader;
import dev.lockstep.format.internal.file.JournalWriter;
import dev.lockstep.format.internal.row.ByteSource;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The write-ahead log of source changes. It has one entry for each version, and everything else in the store can be
 * recomputed from it. An entry is its commit, with the source's position, then one record for each row that changed:
 * the table, the key and the change. Any number of entries share one {@link #sync}.
 */
final class SourceLog implements AutoCloseable {
    private static final byte[] KEY_IS_ROW = {};

    private final Journal files;
    private final JournalWriter journal;
    private final RecentEntries recent;
    private long synced;

    /** Takes the entries of the log in order. */
    interface Replay {
        void begin(Commit commit);

        void change(TableKey address, Change change);
    }

    SourceLog(Path folder, long durableVersion, long groupBytes) {
        recent = new RecentEntries(groupBytes);
        files = new Journal(folder, FileKind.LOG);
        journal = JournalWriter.recover(files, durableVersion == 0 ? Journal.NONE : durableVersion);
        synced = Math.max(0, journal.last());
    }

    void begin(Commit commit) {
        if (commit.version() == synced + 1) {
            recent.restartAfter(synced);
        }
        byte[] encoded = commit.encode();
        journal.begin(commit.version());
        journal.record().putBytes(encoded);
        recent.begin(encoded);
    }

    void add(int table, byte[] key, Change change) {
        boolean keyIsRow = Arrays.equals(key, rowOf(change));
        change.write(journal.record().putUnsigned(table).putBytes(keyIsRow ? KEY_IS_ROW : key));
        recent.add(table, change);
    }

    private static byte[] rowOf(Change change) {
        return requireNonNull(change.after() == null ? change.before() : change.after());
    }

    void commit() {
        journal.commit();
    }

    void sync() {
        journal.sync();
        synced = Math.max(0, journal.last());
    }

    long appendedBytes() {
        return journal.appendedBytes();
    }

    /** Replays every synced entry after a version. */
    void replay(long after, Replay replay) {
        try (JournalReader entries = journal.readAfter(after)) {
            while (entries.nextInSequence(journal.last())) {
                replay.begin(Commit.decode(requireNonNull(entries.record()).getBytes()));
                for (ByteSource record = entries.record(); record != null; record = entries.record()) {
                    int table = record.getCount();
                    byte[] key = record.getBytes();
                    Change change = requireNonNull(Change.read(record));
                    replay.change(new TableKey(table, key.length == 0 ? rowOf(change) : key), change);
                }
            }
        }
    }

    void commitsAfter(long version, Consumer<byte[]> consumer) {
        if (recent.holdsAllAfter(version)) {
            recent.commitsAfter(version, synced, consumer);
            return;
        }
        try (JournalReader entries = journal.readAfter(version)) {
            while (entries.nextInSequence(journal.last())) {
                consumer.accept(requireNonNull(entries.record()).getBytes());
            }
        }
    }

    /** One table's changes in the synced versions after {@code after}, up to and with {@code through}. */
    VersionedChanges changes(int table, long after, long through) {
        return recent.holdsAllAfter(after)
                ? recent.changes(table, after, through)
                : changesOnFile(table, after, through);
    }

    private VersionedChanges changesOnFile(int table, long after, long through) {
        JournalReader entries = journal.readAfter(after);
        return new VersionedChanges() {
            @Override
            public @Nullable Change next() {
                for (ByteSource record = nextRecord(); record != null; record = nextRecord()) {
                    boolean wanted = record.getCount() == table;
                    record.skip(record.getCount());
                    if (wanted) {
                        return Change.read(record);
                    }
                    Change.skip(record);
                }
                return null;
            }

            private @Nullable ByteSource nextRecord() {
                ByteSource record = entries.number() == after ? null : entries.record();
                while (record == null && entries.nextInSequence(through)) {
                    ByteSource commit = requireNonNull(entries.record());
                    commit.skip(commit.getCount());
                    record = entries.record();
                }
                return record;
            }

            @Override
            public long version() {
                return entries.number();
            }

            @Override
            public void close() {
                entries.close();
            }
        };
    }

    /** The first version at which the entries after {@code after} add up to a size, or else {@code through}. */
    long versionWithin(long after, long through, long bytes) {
        try (JournalReader entries = journal.readAfter(after)) {
            for (long left = bytes; left > 0 && entries.nextInSequence(through); ) {
                for (ByteSource records; left > 0 && (records = entries.record()) != null; ) {
                    left -= records.getRemaining().length;
                }
            }
            return entries.number();
        }
    }

    /** The files that hold nothing after a version. */
    List<Path> filesThrough(long version) {
        return journal.closedSegments().stream()
                .filter(segment -> segment.last() <= version)
                .map(Journal.Segment::path)
                .toList();
    }

    /** The size of the files that hold nothing up to a version. */
    long bytesAfter(long version) {
        return files.list().stream()
                .filter(segment -> segment.first() > version)
                .mapToLong(Journal.Segment::bytes)
                .sum();
    }

    void limitSegments(long bytes) {
        journal.limitSegments(bytes);
    }

    void seal() {
        journal.seal();
    }

    void freezeInto(Path folder) {
        seal();
        files.list().forEach(segment -> Disk.linkInto(folder, segment.path()));
    }

    void check() {
        files.check(journal.last());
    }

    @Override
    public void close() {
        journal.close();
    }
}
