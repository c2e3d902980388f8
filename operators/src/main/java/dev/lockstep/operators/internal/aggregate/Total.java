package dev.lockstep.operators.internal.aggregate;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowWriter;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The running state of one aggregate call over the rows of one group or frame. */
public interface Total {
    /** Writes the result's cell, or throws if the values have none. */
    void writeResult(RowWriter out);

    void save(ByteSink out);

    /** Reads what {@link #save} wrote, into a new total. */
    void load(ByteSource in);

    /** Writes the results of some calls. If one has none, this empties the writer and gives the error. */
    static @Nullable LockstepException writeResults(
            List<? extends Total> totals, RowWriter out, IntFunction<String> callText) {
        for (int i = 0; i < totals.size(); i++) {
            try {
                totals.get(i).writeResult(out);
            } catch (LockstepException e) {
                out.finish();
                if (e.code() != ErrorCode.VALUE_OUT_OF_RANGE
                        && e.code() != ErrorCode.VALUE_INVALID
                        && e.code() != ErrorCode.FUNCTION_FAILED) {
                    throw e;
                }
                return e.with(Fact.EXPRESSION, callText.apply(i));
            }
        }
        return null;
    }
}
