package dev.lockstep.format.internal.delta;

import dev.lockstep.format.internal.row.ByteSink;

/** Counts and hashes the changes of one delta as they are streamed. */
public final class DeltaDigester {
    private Digest removed = Digest.ZERO;
    private Digest added = Digest.ZERO;
    private long netRows;

    /** Reads changes to their end. */
    public static DeltaDigester of(Changes changes) {
        DeltaDigester digester = new DeltaDigester();
        for (Change change = changes.next(); change != null; change = changes.next()) {
            digester.add(change);
        }
        return digester;
    }

    public void add(Change change) {
        if (change.before() != null) {
            removed = removed.plus(Digest.of(change.before()).times(change.copies()));
            netRows -= change.copies();
        }
        if (change.after() != null) {
            added = added.plus(Digest.of(change.after()).times(change.copies()));
            netRows += change.copies();
        }
    }

    /** The totals after these changes, as the delta of a revision. */
    public Totals applyTo(Totals previous, long revision) {
        ByteSink link = new ByteSink();
        previous.chain().write(link);
        link.putLong(revision);
        removed.write(link);
        added.write(link);
        return new Totals(
                revision,
                previous.rows() + netRows,
                previous.digest().minus(removed).plus(added),
                Digest.of(link.take()));
    }

    /** Whether these changes, starting from nothing, give the rows that the totals describe. */
    public boolean yields(Totals totals) {
        return netRows == totals.rows() && added.minus(removed).equals(totals.digest());
    }
}
