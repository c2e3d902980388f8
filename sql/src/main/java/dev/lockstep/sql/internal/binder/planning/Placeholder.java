package dev.lockstep.sql.internal.binder.planning;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.plan.internal.AggregateCall;
import dev.lockstep.plan.internal.Frame;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.SortKey;
import dev.lockstep.plan.internal.WindowCall;
import java.util.List;
import java.util.Optional;

/**
 * A value that is no mere expression of a row's columns. A term stands for it with a parameter, until a {@link ClausePlan} has
 * added the operators that compute it.
 */
public sealed interface Placeholder {
    /** What it is computed from, in the query that it belongs to. */
    List<Expression> inputs();

    /** The call's columns are the indexes of its inputs. */
    record Aggregated(List<Expression> inputs, AggregateCall call) implements Placeholder {}

    /** GROUPING: a bit for each input, which is set where the row's grouping set lacks it. */
    record GroupingBits(List<Expression> inputs) implements Placeholder {}

    /**
     * All its columns are the indexes of its inputs.
     *
     * @param frame is absent for an aggregate of the whole partition
     */
    record Windowed(
            List<Expression> inputs,
            List<Integer> partition,
            List<SortKey> order,
            Optional<Frame> frame,
            WindowCall call)
            implements Placeholder {}

    /** The value of a subquery of one column and at most one row. Its parameters are the inputs. */
    record Lookup(PlanNode subquery, List<Expression.Parameter> parameters, List<Expression> inputs)
            implements Placeholder {}

    /** Each element of an array in turn, for a function that returns a set. */
    record Element(Expression array) implements Placeholder {
        @Override
        public List<Expression> inputs() {
            return List.of(array);
        }
    }

    record Now() implements Placeholder {
        @Override
        public List<Expression> inputs() {
            return List.of();
        }
    }
}
