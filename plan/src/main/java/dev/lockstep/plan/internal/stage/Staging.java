package dev.lockstep.plan.internal.stage;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.plan.internal.stage.Stage.Port;
import dev.lockstep.plan.internal.stage.Stage.Spread;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Cuts the views of a flow into stages. An operator with state starts a new one, whose ports bring all rows of a
 * partition to one worker. A stateless one joins the stage of its input.
 */
public final class Staging {
    /** A stage that can still take stateless operators. */
    private record Draft(PlanNode plan, List<Port> ports, Spread spread) {}

    private final int tableCount;
    private final List<Stage> stages = new ArrayList<>();
    private final Map<RelationName, List<Integer>> feedsByName = new HashMap<>();
    private final Map<Integer, List<Integer>> feedsOfShared = new HashMap<>();
    private String view = "";
    private int portCount;

    public Staging(List<Relation> tables) {
        tableCount = tables.size();
        for (int table = 0; table < tableCount; table++) {
            feedsByName.put(tables.get(table).name(), List.of(table));
        }
    }

    /** Adds a view after those that it reads, and gives the stages whose rows together are its result. */
    public List<Integer> add(String name, Query query) {
        Optional<String> refusal = refusalOf(query);
        if (refusal.isPresent()) {
            throw ErrorCode.SQL_UNSUPPORTED
                    .error("the view cannot run on Flink: " + refusal.get())
                    .with(Fact.VIEW, name);
        }
        view = name;
        feedsOfShared.clear();
        List<Integer> result = feedsOf(query.plan());
        feedsByName.put(RelationName.of(name), result);
        return result;
    }

    /** Why a query cannot run on Flink, if it cannot. */
    static Optional<String> refusalOf(Query query) {
        return query.readsClock()
                ? Optional.of("now() and its kin need the ticks that only the embedded engine makes")
                : query.functions().stream()
                        .findFirst()
                        .map(function -> "it calls the Java function " + function.name()
                                + ", and only the embedded engine runs those");
    }

    /** Each comes after all that feed it. */
    public List<Stage> stages() {
        return List.copyOf(stages);
    }

    private List<Integer> feedsOf(PlanNode plan) {
        if (plan instanceof PlanNode.UnionAll union) {
            return union.inputs().stream()
                    .flatMap(input -> feedsOf(input).stream())
                    .toList();
        } else if (plan instanceof PassThrough.Shared shared) {
            if (!feedsOfShared.containsKey(shared.number())) {
                feedsOfShared.put(shared.number(), feedsOf(shared.input()));
            }
            return requireNonNull(feedsOfShared.get(shared.number()));
        }
        return seal(draft(plan));
    }

    private List<Integer> seal(Draft draft) {
        int fed = draft.ports.stream()
                .flatMap(port -> port.feeds().stream())
                .mapToInt(feed ->
                        feed < tableCount ? 0 : stages.get(feed - tableCount).layer())
                .max()
                .orElse(0);
        int number = tableCount + stages.size();
        int layer = draft.spread == Spread.IN_PLACE ? fed : fed + 1;
        stages.add(new Stage(number, view, draft.plan, List.copyOf(draft.ports), draft.spread, layer));
        return List.of(number);
    }

    private Draft draft(PlanNode plan) {
        if (plan instanceof PlanNode.Scan scan) {
            List<Integer> feeds = requireNonNull(feedsByName.get(scan.relation().name()));
            return new Draft(scan, List.of(new Port(scan.relation(), feeds, List.of())), Spread.IN_PLACE);
        } else if (plan instanceof PlanNode.UnionAll || plan instanceof PassThrough.Shared) {
            Port port = port(columnsOf(plan), feedsOf(plan), List.of());
            return new Draft(scanOf(port), List.of(port), Spread.IN_PLACE);
        } else if (isStateless(plan)) {
            Draft input = draft(plan.inputs().get(0));
            return new Draft(plan.withInputs(List.of(input.plan)), input.ports, input.spread);
        } else if (plan instanceof PlanNode.Recursive) {
            List<Port> ports = new ArrayList<>();
            return new Draft(plan.mapInputs(input -> withinLoop(input, ports)), ports, Spread.SINGLE);
        } else if (plan instanceof PlanNode.Aggregate aggregate) {
            return PartialTotals.of(aggregate)
                    .map(totals -> inTwoStages(aggregate, totals))
                    .orElseGet(() -> exchanged(plan));
        }
        return exchanged(plan);
    }

    static boolean isStateless(PlanNode plan) {
        return plan instanceof PlanNode.Project
                || plan instanceof PlanNode.Filter
                || plan instanceof PassThrough.Unnest
                || plan instanceof PassThrough.Repeat;
    }

    private Draft exchanged(PlanNode plan) {
        List<Port> ports = new ArrayList<>();
        for (PlanNode input : plan.inputs()) {
            ports.add(port(columnsOf(input), feedsOf(input), keyOf(plan, ports.size())));
        }
        boolean hasKey = ports.stream().anyMatch(port -> !port.key().isEmpty());
        Spread spread = plan instanceof PassThrough.Copies ? Spread.BY_ROW : hasKey ? Spread.BY_KEY : Spread.SINGLE;
        return new Draft(plan.withInputs(Lists.map(ports, Staging::scanOf)), ports, spread);
    }

    /** The columns of an input by which an operator partitions its state. */
    private static List<Integer> keyOf(PlanNode plan, int input) {
        if (plan instanceof PlanNode.Join join) {
            return input == 0 ? join.leftKeys() : join.rightKeys();
        } else if (plan instanceof PlanNode.Aggregate aggregate) {
            return aggregate.groupBy();
        } else if (plan instanceof PassThrough.TopK top) {
            return top.partition();
        } else if (plan instanceof PassThrough.Window window) {
            return window.partition();
        }
        return plan instanceof PassThrough.Unique unique ? unique.key() : List.of();
    }

    /** All that depends on a recursion's own rows stays in its stage. */
    private PlanNode withinLoop(PlanNode plan, List<Port> ports) {
        if (PlanNode.Feedback.isReadBy(plan)) {
            return plan.mapInputs(input -> withinLoop(input, ports));
        }
        Port port = port(columnsOf(plan), feedsOf(plan), List.of());
        ports.add(port);
        return scanOf(port);
    }

    private Draft inTwoStages(PlanNode.Aggregate aggregate, PartialTotals totals) {
        Port rows = port(
                Lists.plus(columnsOf(aggregate.input()), new Column("bucket", Type.BIGINT, false)),
                feedsOf(aggregate.input()),
                totals.bucketKey());
        PlanNode perBucket = totals.perBucket(scanOf(rows));
        Port buckets =
                port(columnsOf(perBucket), seal(new Draft(perBucket, List.of(rows), Spread.BY_BUCKET)), List.of());
        return new Draft(totals.combined(scanOf(buckets)), List.of(buckets), Spread.SINGLE);
    }

    private Port port(List<Column> columns, List<Integer> feeds, List<Integer> key) {
        RelationName name = RelationName.of("exchange " + portCount++);
        return new Port(new Relation(name, new Schema(columns, Optional.empty())), feeds, key);
    }

    private static List<Column> columnsOf(PlanNode plan) {
        List<String> labels = plan.labels();
        List<Type> types = plan.types();
        return Lists.map(Lists.range(0, types.size()), i -> new Column(labels.get(i), types.get(i), true));
    }

    private static PlanNode scanOf(Port port) {
        return new PlanNode.Scan(
                port.relation(),
                Lists.range(0, port.relation().schema().columns().size()));
    }
}
