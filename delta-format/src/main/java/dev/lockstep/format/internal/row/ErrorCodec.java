package dev.lockstep.format.internal.row;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;

/** An error as a store keeps it: the code, the message and the facts, all by name. */
public final class ErrorCodec {
    private ErrorCodec() {}

    public static ByteSink write(LockstepException error, ByteSink out) {
        out.putString(error.code().name()).putString(error.plainMessage());
        return out.putList(
                error.facts().entrySet(),
                fact -> out.putString(fact.getKey().name()).putString(fact.getValue()));
    }

    public static LockstepException read(ByteSource in) {
        LockstepException error = ErrorCode.valueOf(in.getString()).error(in.getString());
        for (int facts = in.getCount(); facts > 0; facts--) {
            error.with(Fact.valueOf(in.getString()), in.getString());
        }
        return error;
    }
}
