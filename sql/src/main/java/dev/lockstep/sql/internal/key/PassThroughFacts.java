package dev.lockstep.sql.internal.key;

import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.AggregateCall;
import dev.lockstep.plan.internal.AggregateFunction;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.WindowCall;
import java.util.List;

/** What the operators that pass on their input's columns do to the facts of its rows. */
final class PassThroughFacts {
    private PassThroughFacts() {}

    static RowFacts of(PassThrough plan, RowFacts input) {
        Dependencies dependencies = input.dependencies();
        List<Type> added = plan.types().subList(input.cells().size(), plan.width());
        if (plan instanceof PassThrough.Threshold threshold) {
            dependencies.setNeverNull(input.value(threshold.column()));
        } else if (plan instanceof PassThrough.TopK top && top.count() == 1 && !top.skips()) {
            List<Variable> partition = Lists.map(top.partition(), input::value);
            dependencies.add(partition, input.row());
            return new RowFacts(
                    dependencies, input.row(), input.cells(), Lists.concat(List.of(partition), input.candidates()));
        } else if (plan instanceof PassThrough.Window window) {
            return window(window, input.plus(input.row(), added));
        } else if (plan instanceof PassThrough.Unnest) {
            RowFacts rows = multiplied(input, added);
            Variable place = rows.value(plan.width() - 1);
            dependencies.setNeverNull(place);
            dependencies.add(List.of(input.row(), place), rows.row());
            return rows.withCandidate(List.of(place));
        } else if (plan instanceof PassThrough.Repeat) {
            return multiplied(input, added);
        }
        return input.plus(input.row(), added);
    }

    /** The facts for an operator that may make several rows from each of its input's. */
    private static RowFacts multiplied(RowFacts input, List<Type> added) {
        Variable row = RowFacts.unrelated(input.dependencies(), List.of()).row();
        input.dependencies().add(row, input.row());
        return input.plus(row, added);
    }

    private static RowFacts window(PassThrough.Window window, RowFacts rows) {
        RowFacts facts = rows;
        int column = window.input().width();
        for (WindowCall call : window.calls()) {
            Variable result = facts.value(column++);
            if (call instanceof WindowCall.Ranking
                    || (call instanceof AggregateCall total && total.function() == AggregateFunction.COUNT)) {
                facts.dependencies().setNeverNull(result);
            }
            if (call == WindowCall.Ranking.ROW_NUMBER) {
                List<Variable> place = Lists.plus(Lists.map(window.partition(), facts::value), result);
                facts.dependencies().add(place, facts.row());
                facts = facts.withCandidate(place);
            }
        }
        return facts;
    }
}
