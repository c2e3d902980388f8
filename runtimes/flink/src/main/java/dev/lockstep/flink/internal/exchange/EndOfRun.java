package dev.lockstep.flink.internal.exchange;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;

/**
 * Says that a subtask has sent all its rows of a run, even if there were none.
 *
 * @param run counts the runs of the job's whole life, from 0
 *
 * @param first the version of the run's first rows
 *
 * @param through the last version that is complete with it. The run may also hold a part of the next.
 */
public record EndOfRun(long run, long first, long through) {
    /** The version of the snapshot, and so of every view's revision 0. */
    public static final long BASIS = 1;

    public ByteSink write(ByteSink out) {
        return out.putUnsigned(run).putUnsigned(first).putUnsigned(through);
    }

    public static EndOfRun read(ByteSource in) {
        return new EndOfRun(in.getUnsigned(), in.getUnsigned(), in.getUnsigned());
    }
}
