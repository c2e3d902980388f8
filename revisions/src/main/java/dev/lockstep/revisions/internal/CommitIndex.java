package dev.lockstep.revisions.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.file.Journal;
import dev.lockstep.format.internal.file.JournalReader;
import dev.lockstep.format.internal.file.JournalWriter;

/**
 * Each version's transaction, time and source vector, kept once for all views. It outlives the source log, and with it
 * a revision that changes nothing needs no entry of its own.
 */
public final class CommitIndex implements AutoCloseable {
    private final JournalWriter journal;

    /** {@code durableVersion} is known to have been synced, or is 0. */
    public CommitIndex(RevisionStore store, long durableVersion) {
        journal = JournalWriter.recover(store.commits(), durableVersion == 0 ? Journal.NONE : durableVersion);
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

    static Commit next(JournalReader entries, long known) {
        entries.nextInSequence(known);
        return Commit.decode(requireNonNull(entries.record()).getBytes());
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
