package dev.lockstep.operators.internal.window;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.aggregate.Accumulator;
import dev.lockstep.operators.internal.aggregate.Total;
import dev.lockstep.plan.internal.AggregateCall;
import dev.lockstep.plan.internal.Frame;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.WindowCall;
import java.util.List;

/** All calls of a window over one frame. */
final class FrameTotals {
    private final PassThrough.Window plan;
    private final List<FrameTotal> totals;
    private final RowWriter cells = new RowWriter();

    FrameTotals(PassThrough.Window plan, List<Type> inputTypes) {
        this.plan = plan;
        this.totals = Lists.map(plan.calls(), call -> totalFor(call, inputTypes, plan.frame()));
    }

    private static FrameTotal totalFor(WindowCall call, List<Type> inputTypes, Frame frame) {
        boolean slides = frame.start().isPresent();
        if (call instanceof WindowCall.Ranking ranking) {
            return new FrameRank(ranking);
        } else if (call instanceof WindowCall.Pick pick) {
            return new FrameNthValue(pick, slides);
        }
        AggregateCall aggregate = (AggregateCall) call;
        if (aggregate.function().isExtreme()) {
            return new FrameExtreme(aggregate, slides);
        }
        return aggregate.function().collects()
                ? new FrameCollection(aggregate, inputTypes, frame.reversed())
                : new FrameSum(aggregate, Accumulator.invertible(aggregate, inputTypes));
    }

    void add(WindowRow row) {
        for (int i = 0; i < totals.size(); i++) {
            if (counts(row, i)) {
                totals.get(i).add(row);
            }
        }
    }

    void remove(WindowRow row) {
        for (int i = 0; i < totals.size(); i++) {
            if (counts(row, i)) {
                totals.get(i).remove(row);
            }
        }
    }

    private boolean counts(WindowRow row, int call) {
        return !(plan.calls().get(call) instanceof AggregateCall aggregate
                && aggregate.gate().isPresent()
                && row.columns().column(aggregate.gate().getAsInt()).isNull(0));
    }

    WindowResult outcome() {
        LockstepException error = Total.writeResults(
                totals, cells, call -> plan.calls().get(call).text(plan.input().labels()));
        return error == null ? WindowResult.of(cells.finish()) : WindowResult.of(error);
    }

    byte[] save() {
        ByteSink out = new ByteSink();
        totals.forEach(total -> total.save(out));
        return out.take();
    }

    void load(byte[] saved) {
        ByteSource in = new ByteSource(saved);
        totals.forEach(total -> total.load(in));
    }
}
