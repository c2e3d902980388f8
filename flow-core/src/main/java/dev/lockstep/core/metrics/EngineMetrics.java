package dev.lockstep.core.metrics;

import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.internal.metrics.EngineMonitor;
import dev.lockstep.core.internal.metrics.MonitorReport;
import dev.lockstep.core.internal.metrics.MonitorSample;
import dev.lockstep.core.internal.metrics.MonitoredEngine;
import dev.lockstep.core.internal.metrics.RegistryMeters;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.HashMap;
import java.util.Map;

/**
 * The metrics of an engine, its views, its sources and its sinks. They are the ones that the HTTP server shows, and a
 * Prometheus registry gives them the same names.
 *
 * <pre>{@code
 * new EngineMetrics(engine).bindTo(registry);
 * double lag = registry.get("lockstep.view.lag.seconds").tag("view", "revenue").gauge().value();
 * }</pre>
 *
 * <p>In Spring Boot, declare it as a bean. The engine is sampled once a second, so reading a meter never waits for it. A
 * view's meters appear when it is activated, and go when it is retired. Closing the engine closes this too.
 */
public final class EngineMetrics implements MeterBinder, AutoCloseable {
    private final Tags tags;
    private final Map<MeterRegistry, RegistryMeters> bound = new HashMap<>();
    private final EngineMonitor monitor;
    private boolean isClosed;

    /**
     * Starts to measure an engine. Rows and times are counted from now on.
     *
     * @param engine an engine that is not closed
     */
    public EngineMetrics(FlowEngine engine) {
        this(engine, Tags.empty());
    }

    /**
     * Starts to measure one of several engines that share a registry.
     *
     * @param engine an engine that is not closed
     * @param tags added to every meter to tell the engines apart, such as {@code Tags.of("engine", "shop")}
     */
    public EngineMetrics(FlowEngine engine, Iterable<Tag> tags) {
        MonitoredEngine monitored = engine.unwrap(MonitoredEngine.class);
        this.tags = Tags.of(tags);
        this.monitor = EngineMonitor.start(monitored, EngineMonitor.DEFAULT_PERIOD, this::update);
        monitored.onClose(this::close);
    }

    @Override
    public synchronized void bindTo(MeterRegistry registry) {
        if (!isClosed) {
            bound.computeIfAbsent(registry, unused -> new RegistryMeters(registry, tags))
                    .update(monitor.latest().wholeReport());
        }
    }

    private synchronized void update(MonitorSample sample) {
        MonitorReport report = sample.wholeReport();
        bound.values().forEach(meters -> meters.update(report));
    }

    /** Stops the sampling, and removes the meters from every registry. */
    @Override
    public void close() {
        monitor.close();
        synchronized (this) {
            isClosed = true;
            bound.values().forEach(RegistryMeters::removeAll);
            bound.clear();
        }
    }
}
