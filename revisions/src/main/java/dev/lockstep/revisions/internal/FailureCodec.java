package dev.lockstep.revisions.internal;

import dev.lockstep.format.internal.error.ErrorCode;
import dev.lockstep.format.internal.error.Fact;
import dev.lockstep.format.internal.error.LockstepException;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;

/** The error of a failed view, as its file holds it: the code, the message and the facts, all by name. */
final class FailureCodec {
    private FailureCodec() {}

    static ByteSink encode(LockstepException error) {
        ByteSink out = new ByteSink().putString(error.code().name()).putString(error.getMessage());
        return out.putList(
                error.facts().entrySet(),
                fact -> out.putString(fact.getKey().name()).putString(fact.getValue()));
    }

    static LockstepException read(ByteSource in) {
        LockstepException error = ErrorCode.valueOf(in.getString()).error(in.getString());
        for (int facts = in.getCount(); facts > 0; facts--) {
            error.with(Fact.valueOf(in.getString()), in.getString());
        }
        return error;
    }
}
