package dev.lockstep.format.internal.delta;

/**
 * Makes a view's revisions from its deltas, as a {@link Consolidator} gives them, and keeps their row count and digests.
 * The engine and the Flink job both use it, which is why the same transactions give them the same manifests.
 */
public final class RevisionAssembler {
    /** Takes the deltas that are stored: that of revision 0, and of each later revision that changes something. */
    public interface Output {
        default void begin(long revision, Totals before) {}

        void add(Change change);

        default void end(long revision, Totals after) {}
    }

    private final Output output;
    private Totals totals;

    public RevisionAssembler(Totals start, Output output) {
        this.totals = start;
        this.output = output;
    }

    /** The totals after the last delta. */
    public Totals totals() {
        return totals;
    }

    /**
     * Adds a revision's delta. A revision that changes nothing may be left out, and one that comes again is passed over.
     *
     * @return the number of changes that were added, counting each copy
     */
    public long append(long revision, Changes changes) {
        Change change = changes.next();
        if ((change == null && revision != 0) || revision <= totals.lastChanged()) {
            return 0;
        }
        long count = 0;
        OpenDelta delta = begin(revision);
        for (; change != null; change = changes.next()) {
            delta.add(change);
            count += change.copies();
        }
        delta.end();
        return count;
    }

    /** Adds the delta of a revision that encodes the rows anew. It is stored even if it is empty, since their digest may change. */
    public void appendConverted(long revision, ColumnChangeDelta changes) {
        if (revision <= totals.lastChanged()) {
            return;
        }
        OpenDelta delta = begin(revision);
        for (Change change = changes.next(); change != null; change = changes.next()) {
            delta.add(change);
        }
        totals = delta.digester.applyTo(totals, revision).withDigest(changes.result());
        output.end(revision, totals);
    }

    /** Starts a delta whose changes come in several steps. No other may start until it ends. */
    public OpenDelta begin(long revision) {
        output.begin(revision, totals);
        return new OpenDelta(revision);
    }

    /** A delta that is being assembled. */
    public final class OpenDelta {
        private final long revision;
        private final DeltaDigester digester = new DeltaDigester();

        private OpenDelta(long revision) {
            this.revision = revision;
        }

        public void add(Change change) {
            digester.add(change);
            output.add(change);
        }

        public void end() {
            totals = digester.applyTo(totals, revision);
            output.end(revision, totals);
        }
    }
}
