package dev.lockstep.core;

import dev.lockstep.core.internal.catalog.activation.FlowPlanner;
import dev.lockstep.core.internal.control.ControlRequest;
import dev.lockstep.core.internal.input.Flows;
import dev.lockstep.format.error.Finding;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.spi.ConnectorContext;
import dev.lockstep.spi.function.UserFunction;
import dev.lockstep.spi.internal.source.CatalogSource;
import dev.lockstep.spi.source.Source;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.sql.internal.Flow;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The SQL of a flow: CREATE MATERIALIZED VIEWs, and CREATE TABLEs where the source has no catalog. It is parsed when it is
 * made, so a syntax error is found before any store is touched.
 *
 * <pre>{@code
 * FlowDefinition flow = FlowDefinition.read(Path.of("flow.sql"));
 * flow.explain().forEach(view -> System.out.println(view.text()));
 * engine.activate(flow);
 * }</pre>
 */
public final class FlowDefinition {
    private final String sql;
    private final String name;
    private final Flow parsed;
    private final List<UserFunction> functions;

    private FlowDefinition(String sql, String name, Flow parsed, List<UserFunction> functions) {
        this.sql = sql;
        this.name = name;
        this.parsed = parsed;
        this.functions = functions;
    }

    /** Reads a file, which must have at least one view. */
    public static FlowDefinition read(Path file) {
        String sql = Flows.text(file);
        return new FlowDefinition(sql, file.toString(), Flows.parse(sql, file), List.of());
    }

    /** A flow of this SQL. */
    public static FlowDefinition of(String sql) {
        return of(sql, "the flow");
    }

    /** A flow of this SQL, which errors call by a name, as they would a file. */
    public static FlowDefinition of(String sql, String name) {
        return new FlowDefinition(sql, name, Flow.parse(sql, name), List.of());
    }

    /**
     * The same flow, which {@link #explain()} and {@link #check()} examine with these Java functions, beside those that the class
     * path lists as services. An engine takes its own from {@link EngineBuilder#functions}.
     */
    public FlowDefinition examinedWith(UserFunction... given) {
        return new FlowDefinition(sql, name, parsed, List.of(given));
    }

    /** The statement of each view by its name, in the flow's order. */
    public Map<String, String> views() {
        Map<String, String> views = new LinkedHashMap<>();
        parsed.views().forEach(view -> views.put(view.name(), view.sql()));
        return Collections.unmodifiableMap(views);
    }

    /** Plans each view as a new store would, over the tables that the flow declares. */
    public List<ViewPlan> explain() {
        return explain(Optional.empty());
    }

    /**
     * Plans each view as a new store would, over a source's tables. It changes nothing in the source.
     *
     * @param notices takes the source's sentences for the user
     */
    public List<ViewPlan> explain(SourceConnector source, Consumer<String> notices) {
        return withCatalog(source, notices, this::explain);
    }

    private List<ViewPlan> explain(Optional<Catalog> catalog) {
        return FlowPlanner.queries(parsed, catalog, functions).entrySet().stream()
                .map(view -> new ViewPlan(view.getKey(), view.getValue()))
                .toList();
    }

    /** All that a first run would object to in the flow itself. */
    public List<Finding> check() {
        return FlowPlanner.findings(parsed, Optional.empty(), functions);
    }

    /**
     * All that a first run would object to, in the flow or in the source's set-up. It changes nothing in the source.
     *
     * @param notices takes the source's sentences for the user
     */
    public List<Finding> check(SourceConnector source, Consumer<String> notices) {
        return withCatalog(source, notices, catalog -> FlowPlanner.findings(parsed, catalog, functions));
    }

    /**
     * SQL scripts that a source's administrator may choose to run, such as that of PostgreSQL's event trigger. Each starts with
     * a comment that says what it gains.
     */
    public static List<String> optionalScripts(SourceConnector source, Consumer<String> notices) {
        return withCatalog(
                source,
                notices,
                catalog -> catalog.map(Catalog::optionalScripts).orElse(List.of()));
    }

    private static <T> T withCatalog(
            SourceConnector connector, Consumer<String> notices, Function<Optional<Catalog>, T> use) {
        try (Source source = connector.open(ConnectorContext.of(notices, Clock.systemUTC()))) {
            return use.apply(CatalogSource.catalogOf(source));
        }
    }

    Flow parsed() {
        return parsed;
    }

    ControlRequest activation(boolean replaces) {
        return ControlRequest.activate(sql, name, replaces);
    }
}
