package dev.lockstep.core.internal.catalog.activation;

import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.Finding;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import dev.lockstep.spi.function.UserFunction;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.sql.internal.Flow;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Plans a flow as a new store would, without one. */
public final class FlowPlanner implements ActivationContext {
    private final FunctionRegistry functions;

    private FlowPlanner(FunctionRegistry functions) {
        this.functions = functions;
    }

    /** Each view's query, by name. Whether the source could capture the tables is not asked. */
    public static Map<String, Query> queries(Flow flow, Optional<Catalog> source) {
        return queries(flow, source, List.of());
    }

    /** @param given the Java functions beside those that are installed as services */
    public static Map<String, Query> queries(Flow flow, Optional<Catalog> source, List<UserFunction> given) {
        Activation activation = activation(source, given);
        activation.add(flow, false, false);
        Map<String, Query> queries = new LinkedHashMap<>();
        activation.views().forEach(view -> queries.put(view.name(), view.query()));
        return queries;
    }

    /** The tables that a first run would ask of a source without a catalog. */
    public static List<TypedTable> tables(Flow flow) {
        Activation activation = activation(Optional.empty(), List.of());
        activation.add(flow, false, false);
        return activation.result().tables().stream()
                .flatMap(table -> table.asWanted().stream())
                .toList();
    }

    /** All that a first run would object to. A view that is refused does not keep the others from being checked. */
    public static List<Finding> findings(Flow flow, Optional<Catalog> source, List<UserFunction> given) {
        Set<Finding> findings = new LinkedHashSet<>();
        source.ifPresent(catalog -> findings.addAll(catalog.examine(List.of())));
        Activation activation = activation(source, given);
        Set<String> refused = new HashSet<>();
        for (Flow part : flow.parts()) {
            try {
                activation.add(part, false, false);
            } catch (LockstepException e) {
                if (e.code().errorClass() == ErrorClass.BUG || e.code().errorClass() == ErrorClass.UNAVAILABLE) {
                    throw e;
                }
                // A view of a refused view has no fault of its own to show yet.
                if (e.code() != ErrorCode.SQL_UNKNOWN_NAME
                        || !refused.contains(e.facts().get(Fact.TABLE))) {
                    findings.add(Finding.of(e));
                }
                part.views().forEach(view -> refused.add(view.name()));
            }
        }
        findings.addAll(activation.findings());
        return List.copyOf(findings);
    }

    private static Activation activation(Optional<Catalog> source, List<UserFunction> given) {
        return new Activation(
                StoreCatalog.empty(UUID.randomUUID()),
                SourceAccess.of(source),
                new FlowPlanner(InstalledFunctions.load(given)));
    }

    @Override
    public long version() {
        return 0;
    }

    @Override
    public boolean hasFailed(UUID view) {
        return false;
    }

    @Override
    public boolean hasRevision(UUID view) {
        return false;
    }

    @Override
    public long seenVersion(UUID view) {
        return 0;
    }

    @Override
    public UUID newIdentity() {
        return UUID.randomUUID();
    }

    @Override
    public FunctionRegistry functions() {
        return functions;
    }
}
