package dev.lockstep.operators.internal;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.BatchBuilder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.stream.Operator;
import dev.lockstep.operators.internal.stream.RowCursor;
import dev.lockstep.operators.internal.stream.WeightedErrors;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PlanNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * WITH RECURSIVE. Each row goes through the step with the number of its round, so a row is always derived from rows of
 * an earlier round, and a cycle cannot keep its own rows alive. A version first applies what changed outside, and then
 * settles the rounds from the lowest up.
 *
 * <p>State: that of the step, and what the {@link RecursionRounds} keep.
 */
final class Recursive implements Operator {
    private static final int MAX_ROUNDS = 10_000;

    /** What a step reads. It is made anew for each pass, over the same state. */
    static final class Loop {
        private final List<RowCursor> imports = new ArrayList<>();
        private long version;
        private @Nullable Batch feedback;

        /** A plan within the step that does not read the recursion. Each pass sees what is left of the version. */
        Supplier<Operator> imported(Operator operator, List<Type> types) {
            RowCursor rows = new RowCursor(operator);
            BatchBuilder slice = new BatchBuilder(types);
            imports.add(rows);
            return () -> () -> {
                for (; !slice.isFull() && rows.hasRow() && rows.version() == version; rows.advance()) {
                    slice.add(rows.encode(), version, rows.weight());
                }
                return slice.take();
            };
        }

        Operator feedback() {
            return new ArrayDeque<>(feedback == null ? List.<Batch>of() : List.of(feedback))::poll;
        }
    }

    private final RowCursor base;
    private final Supplier<Operator> step;
    private final Loop loop;
    private final List<RowCursor> inputs;
    private final int[] baseColumns;
    private final int[] stepColumns;
    private final RecursionRounds rounds;
    private final WeightedErrors faults;
    private final BatchBuilder feedback;
    private final BatchBuilder output;
    private final RowWriter cells = new RowWriter();

    Recursive(
            PlanNode.Recursive plan,
            Operator base,
            Supplier<Operator> step,
            Loop loop,
            RecursionRounds rounds,
            WeightedErrors faults) {
        this.base = new RowCursor(base);
        this.step = step;
        this.loop = loop;
        this.inputs = Lists.plus(loop.imports, this.base);
        this.baseColumns = IntStream.range(0, plan.width()).toArray();
        this.stepColumns = IntStream.rangeClosed(1, plan.width()).toArray();
        this.rounds = rounds;
        this.faults = faults;
        this.feedback = new BatchBuilder(plan.step().types());
        this.output = new BatchBuilder(plan.types());
    }

    @Override
    public @Nullable Batch next() {
        while (!output.isFull()) {
            if (rounds.hasWork()) {
                rounds.settleSome(this::publish, feedback::isFull);
                loop.feedback = feedback.take();
            } else {
                RowCursor input = RowCursor.earliest(inputs);
                if (input == null) {
                    break;
                }
                loop.version = input.version();
                loop.feedback = null;
                for (; base.hasRow() && base.version() == loop.version; base.advance()) {
                    rounds.derive(0, base.key(baseColumns), base.encode(), base.weight());
                }
            }
            passThroughStep();
        }
        return output.take();
    }

    private void passThroughStep() {
        for (RowCursor derived = new RowCursor(step.get()); derived.hasRow(); derived.advance()) {
            long round = (Long) derived.batch().column(0).get(derived.row()) + 1;
            rounds.derive(round, derived.key(stepColumns), derived.encode(stepColumns), derived.weight());
        }
    }

    private void publish(long round, byte[] row, long weight) {
        if (round > MAX_ROUNDS) {
            LockstepException error = ErrorCode.RECURSION_LIMIT.error(
                    "WITH RECURSIVE still finds new rows after " + MAX_ROUNDS + " rounds");
            faults.add(error.with(Fact.LIMIT, MAX_ROUNDS), row, loop.version, weight);
            return;
        }
        cells.putLong(round);
        feedback.add(cells.finish(), row, loop.version, weight);
        output.add(row, loop.version, weight);
    }
}
