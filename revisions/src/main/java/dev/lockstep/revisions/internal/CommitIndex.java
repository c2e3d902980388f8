package dev.lockstep.revisions.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.Journal;
import dev.lockstep.format.internal.file.JournalReader;
import dev.lockstep.format.internal.file.JournalWriter;
import java.util.List;

/**
 * Each version's transaction, time and source vector, kept once for all views. It outlives the source log, and with it
 * a revision that changes nothing needs no entry of its own.
 */
public final class CommitIndex implements AutoCloseable {
    private final Journal files;
    private final JournalWriter journal;

    public CommitIndex(RevisionStore store) {
        files = store.commits();
        journal = JournalWriter.recover(files, Journal.NONE);
    }

    /** Reports damage unless the index reaches a version that is known to have been synced. */
    public void requireThrough(long version) {
        if (lastVersion() < version) {
            files.check(version);
        }
    }

    public long lastVersion() {
        return Math.max(0, journal.last());
    }

    /** Takes the encoded commit of the next version. */
    public void append(byte[] commit) {
        journal.begin(lastVersion() + 1);
        journal.record().putBytes(commit);
        journal.commit();
    }

    /** The commit of a flushed version. */
    public Commit get(long version) {
        try (JournalReader entries = journal.readAfter(version - 1)) {
            return next(entries, version);
        }
    }

    /** The flushed commits from a version on. */
    public Reader from(long version) {
        return new Reader(journal.readAfter(version - 1), lastVersion());
    }

    public record Reader(JournalReader entries, long known) implements AutoCloseable {
        public Commit next() {
            return CommitIndex.next(entries, known);
        }

        @Override
        public void close() {
            entries.close();
        }
    }

    static Commit next(JournalReader entries, long known) {
        entries.nextInSequence(known);
        return Commit.decode(requireNonNull(entries.record()).getBytes());
    }

    public JournalWriter journal() {
        return journal;
    }

    public List<HistoryFileSize> fileSizes() {
        return files.list().stream()
                .map(segment -> new HistoryFileSize(segment.first(), segment.bytes()))
                .toList();
    }

    /** Gives another store this index as it is now. They share its files, which no longer change. */
    public void freezeInto(RevisionStore store) {
        journal.seal();
        Disk.linkFolder(files.folder(), store.commits().folder());
    }

    public void flush() {
        journal.flush();
    }

    public void sync() {
        journal.sync();
    }

    @Override
    public void close() {
        journal.close();
    }
}
