package dev.lockstep.format.internal.delta;

import dev.lockstep.format.internal.file.Journal;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;

/**
 * A view's row count and digests after some deltas. A revision that changes nothing leaves them as they are.
 *
 * @param lastChanged the last revision that has a stored delta: revision 0, or a later one that changed something
 *
 * @param digest the sum of the hashes of all rows
 *
 * @param chain a hash of that delta, its revision and the chain before it
 */
public record Totals(long lastChanged, long rows, Digest digest, Digest chain) {
    /** Before revision 0. */
    public static final Totals NONE = new Totals(Journal.NONE, 0, Digest.ZERO, Digest.ZERO);

    /** With the digest of rows that are encoded anew, which no delta accounts for. */
    public Totals withDigest(Digest newDigest) {
        return new Totals(lastChanged, rows, newDigest, chain);
    }

    public void write(ByteSink out) {
        out.putSigned(lastChanged).putUnsigned(rows);
        digest.write(out);
        chain.write(out);
    }

    public static Totals read(ByteSource in) {
        return new Totals(in.getSigned(), in.getUnsigned(), Digest.read(in), Digest.read(in));
    }
}
