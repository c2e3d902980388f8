package dev.lockstep.plan.internal;

import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.plan.internal.function.FunctionDeclaration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A plan with the names, types, key and order of its result.
 *
 * @param functions the users' functions that its SQL names, even those that the plan has no use for
 */
public record Query(
        PlanNode plan, Schema schema, ShownOrder order, LocaleUse locale, List<FunctionDeclaration> functions) {
    /** The tables and views that the plan reads, each once. */
    public List<Relation> reads() {
        return scans(plan)
                .map(PlanNode.Scan::relation)
                .filter(relation -> !relation.equals(ClockRelation.RELATION))
                .distinct()
                .toList();
    }

    public boolean readsClock() {
        return scans(plan).anyMatch(scan -> scan.relation().equals(ClockRelation.RELATION));
    }

    /** The names of the columns that the plan reads of one of them. */
    public Set<String> columnsRead(Relation relation) {
        return scans(plan)
                .filter(scan -> scan.relation().equals(relation))
                .flatMap(scan -> scan.labels().stream())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static Stream<PlanNode.Scan> scans(PlanNode plan) {
        return plan instanceof PlanNode.Scan scan
                ? Stream.of(scan)
                : Stream.concat(plan.inputs().stream().flatMap(Query::scans), ownLookups(plan));
    }

    /** The tables in which users' operators look up rows by key. {@link #reads} has them too. */
    public List<Relation> lookups() {
        return lookups(plan).map(PlanNode.Scan::relation).distinct().toList();
    }

    private static Stream<PlanNode.Scan> lookups(PlanNode plan) {
        return Stream.concat(plan.inputs().stream().flatMap(Query::lookups), ownLookups(plan));
    }

    private static Stream<PlanNode.Scan> ownLookups(PlanNode plan) {
        return plan instanceof PlanNode.UserOperator operator ? operator.lookups().stream() : Stream.empty();
    }

    /** The columns, the key, the zone and collations, and each operator with the state that it keeps. */
    public String explain() {
        return PlanText.of(this);
    }
}
