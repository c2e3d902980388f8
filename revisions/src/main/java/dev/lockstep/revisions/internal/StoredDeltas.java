package dev.lockstep.revisions.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.format.internal.file.Journal;
import dev.lockstep.format.internal.file.JournalReader;
import dev.lockstep.format.internal.file.JournalWriter;
import dev.lockstep.format.internal.row.ByteSource;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads the deltas that a view has on file: revision 0, and each later one that changed something. An entry names the
 * one before it, so a lost entry is never taken for revisions without change. Its changes follow, then a zero byte and
 * its totals.
 */
final class StoredDeltas implements Changes {
    private final Journal journal;
    private final JournalReader entries;
    private final long after;
    private @Nullable Totals totals;
    private boolean inEntry;

    StoredDeltas(Journal journal, JournalReader entries) {
        this.journal = journal;
        this.entries = entries;
        this.after = entries.number();
    }

    StoredDeltas(Journal journal, long afterRevision) {
        this(journal, journal.readAfter(afterRevision));
    }

    static void begin(JournalWriter journal, long revision, Totals previous) {
        journal.begin(revision);
        journal.record().putSigned(previous.lastChanged());
    }

    static void end(JournalWriter journal, Totals totals) {
        totals.write(journal.record().putByte(0));
        journal.commit();
    }

    /** Moves to the next stored delta, unless it has reached {@code known}, the last one that is sure to be on file. */
    boolean nextDelta(long known) {
        long current = entries.number();
        inEntry = entries.next(known);
        if (inEntry) {
            long previous = requireNonNull(entries.record()).getSigned();
            if (current == after ? previous > after : previous != current) {
                throw journal.lacks(previous);
            }
        }
        return inEntry;
    }

    long revision() {
        return entries.number();
    }

    /** The next change of the current delta. */
    @Override
    public @Nullable Change next() {
        if (!inEntry) {
            return null;
        }
        ByteSource record = requireNonNull(entries.record());
        Change change = Change.read(record);
        if (change == null) {
            totals = Totals.read(record);
            inEntry = false;
        }
        return change;
    }

    /** Passes some of the current delta's records that are before what is sought. */
    void seek(Predicate<ByteSource> isBeforeSought) {
        entries.seek(isBeforeSought);
    }

    /** The changes of the deltas up to a revision, which is on file or is followed by one that is. */
    VersionedChanges asVersions(ViewDescriptor view, long through) {
        return new VersionedChanges() {
            @Override
            public @Nullable Change next() {
                Change change = StoredDeltas.this.next();
                while (change == null && nextDelta(through)) {
                    change = StoredDeltas.this.next();
                }
                return revision() <= through ? change : null;
            }

            @Override
            public long version() {
                return view.versionOf(revision());
            }

            @Override
            public void close() {
                StoredDeltas.this.close();
            }
        };
    }

    /** Skips what is left of the current delta, and gives the totals after it. */
    Totals finish() {
        while (inEntry) {
            next();
        }
        return requireNonNull(totals);
    }

    @Override
    public void close() {
        entries.close();
    }
}
