package dev.lockstep.operators.internal;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.operators.internal.stream.Operator;
import dev.lockstep.operators.internal.stream.WeightedErrors;
import dev.lockstep.plan.internal.OperatorHeadings;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.transaction.internal.FlowTransaction;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/**
 * Counts the rows that each operator of one plan passes on, over many runs. {@link OperatorBuilder} goes through a plan in a fixed
 * order, so an operator's place in that order names it.
 */
public final class PlanMeter {
    /**
     * One operator so far. Its inputs come before it, and the last gives the result.
     *
     * @param nodes the numbers under which it keeps state
     * @param rows both insertions and removals
     */
    public record Reading(String heading, boolean isScan, List<Integer> inputs, List<Integer> nodes, long rows) {
        private Reading with(long newRows) {
            return new Reading(heading, isScan, inputs, nodes, newRows);
        }
    }

    private static final class Gauge {
        final Reading atRest;
        long rows;

        Gauge(Reading atRest) {
            this.atRest = atRest;
        }

        Operator counting(Operator operator) {
            return () -> {
                Batch batch = operator.next();
                for (int row = 0; batch != null && row < batch.size(); row++) {
                    rows += Math.abs(batch.weight(row));
                }
                return batch;
            };
        }
    }

    private final List<Gauge> gauges = new ArrayList<>();
    private final BitSet claimedInputs = new BitSet();
    private final BitSet claimedNodes = new BitSet();
    private final Map<Integer, List<Integer>> sharedInputs = new HashMap<>();
    private int nextGauge;

    private PlanMeter() {}

    /** Learns the operators by building them, which neither reads nor writes. */
    public static PlanMeter of(PlanNode plan, FlowTransaction transaction) {
        PlanMeter meter = new PlanMeter();
        try (OperatorBuilder builder = new OperatorBuilder(
                transaction,
                relation -> VersionedChanges.none(),
                OptionalLong.empty(),
                WeightedErrors.byVersion(transaction),
                false)) {
            builder.resultOf(plan, meter);
        }
        return meter;
    }

    public List<Reading> read() {
        return gauges.stream().map(gauge -> gauge.atRest.with(gauge.rows)).toList();
    }

    void beginBuild() {
        nextGauge = 0;
    }

    /** Builds one operator, and with it all beneath. */
    Supplier<Operator> around(PlanNode plan, Supplier<Supplier<Operator>> build, IntSupplier nextNode) {
        int firstBeneath = nextGauge;
        int firstNode = nextNode.getAsInt();
        Supplier<Operator> maker = build.get();
        if (nextGauge == gauges.size()) {
            List<Integer> own = claim(claimedInputs, firstBeneath, nextGauge);
            gauges.add(new Gauge(new Reading(
                    OperatorHeadings.of(plan),
                    plan instanceof PlanNode.Scan,
                    plan instanceof PassThrough.Shared shared
                            ? sharedInputs.computeIfAbsent(shared.number(), number -> own)
                            : own,
                    claim(claimedNodes, firstNode, nextNode.getAsInt()),
                    0)));
        }
        Gauge gauge = gauges.get(nextGauge++);
        return () -> gauge.counting(maker.get());
    }

    /** The numbers of a range that no operator beneath has taken. */
    private static List<Integer> claim(BitSet claimed, int from, int to) {
        List<Integer> own = new ArrayList<>();
        for (int number = claimed.nextClearBit(from); number < to; number = claimed.nextClearBit(number + 1)) {
            own.add(number);
        }
        claimed.set(from, to);
        return List.copyOf(own);
    }
}
