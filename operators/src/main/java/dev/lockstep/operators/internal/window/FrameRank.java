package dev.lockstep.operators.internal.window;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.plan.internal.WindowCall;

/** The rank of the last row so far. */
final class FrameRank implements FrameTotal {
    private final WindowCall.Ranking ranking;
    private long rank;

    /** The rows that have this rank so far, where they count towards the next. */
    private long sharers = 1;

    private byte[] peerKey = {};

    FrameRank(WindowCall.Ranking ranking) {
        this.ranking = ranking;
    }

    @Override
    public void add(WindowRow row) {
        if (ranking == WindowCall.Ranking.ROW_NUMBER) {
            rank++;
        } else if (rank == 0 || row.comparePeerKey(peerKey) != 0) {
            rank += sharers;
            sharers = 1;
            peerKey = row.peerKey();
        } else if (ranking == WindowCall.Ranking.RANK) {
            sharers++;
        }
    }

    @Override
    public void remove(WindowRow row) {
        throw new UnsupportedOperationException("a rank counts from the partition's start");
    }

    @Override
    public void writeResult(RowWriter out) {
        out.putLong(rank);
    }

    @Override
    public void save(ByteSink out) {
        out.putUnsigned(rank).putUnsigned(sharers).putBytes(peerKey);
    }

    @Override
    public void load(ByteSource in) {
        rank = in.getUnsigned();
        sharers = in.getUnsigned();
        peerKey = in.getBytes();
    }
}
