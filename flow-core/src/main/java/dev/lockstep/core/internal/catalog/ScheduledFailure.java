package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.ErrorCodec;

/** A version that a view can never publish, and why. It fails when it gets there, which a paused view may do later. */
public record ScheduledFailure(long version, LockstepException cause) {
    /** Before the view's first revision, whatever its basis. */
    public static final long AT_ONCE = 0;

    void write(ByteSink out) {
        ErrorCodec.write(cause, out.putUnsigned(version));
    }

    static ScheduledFailure read(ByteSource in) {
        return new ScheduledFailure(in.getUnsigned(), ErrorCodec.read(in));
    }
}
