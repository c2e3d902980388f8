package dev.lockstep.core;

import dev.lockstep.core.internal.embedded.CommitVisibility;
import dev.lockstep.core.internal.embedded.EmbeddedStore;
import dev.lockstep.core.internal.embedded.EngineHost;
import dev.lockstep.core.plan.Plan;
import dev.lockstep.core.query.KeyBounds;
import dev.lockstep.core.status.Health;
import dev.lockstep.format.Next;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.Row;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.sink.SinkConnector;
import dev.lockstep.spi.source.SourceConnector;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An engine on one store. Any thread may call it, except from within an interceptor.
 *
 * <pre>{@code
 * try (FlowEngine engine = FlowEngine.inMemory().open()) {
 *     engine.activate("""
 *             CREATE TABLE orders (id int PRIMARY KEY, region text, total numeric);
 *             CREATE MATERIALIZED VIEW revenue AS SELECT region, sum(total) FROM orders GROUP BY region""");
 *     try (Transaction order = engine.manualSource().begin()) {
 *         order.insert("orders", 1, "north", 9.99).commit("first");
 *     }
 *     Optional<Row> north = engine.lookup("revenue", "north");
 * }
 * }</pre>
 *
 * <p>An interrupt never harms the store. A call that changes something runs to its end, and one that reads throws INTERRUPTED.
 * Both leave the thread's flag set. The two {@code await} methods throw {@link InterruptedException}.
 */
public final class FlowEngine extends FlowStore implements AutoCloseable {
    /** The name of a source that is given none, and of the one that the {@code lockstep} command follows. */
    public static final String DEFAULT_SOURCE = Commit.DEFAULT_SOURCE;

    private final Supervisor supervisor;
    private final EngineHost host;

    FlowEngine(Supervisor supervisor) {
        super(new EmbeddedStore(supervisor.host(), supervisor, supervisor.reads()));
        this.supervisor = supervisor;
        this.host = supervisor.host();
    }

    /** An engine on the store in a folder, which it creates if that is new or empty. */
    public static EngineBuilder at(Path folder) {
        return new EngineBuilder(Optional.of(folder));
    }

    /** An engine whose store is on the heap, and ends with it. */
    public static EngineBuilder inMemory() {
        return new EngineBuilder(Optional.empty());
    }

    /** Starts an engine that was {@linkplain EngineBuilder#build built}, and returns at once. */
    public void start() {
        supervisor.start();
    }

    /**
     * Starts an engine that was {@linkplain EngineBuilder#build built} to {@linkplain EngineBuilder#follow follow} a source,
     * and blocks until that source ends or {@link #stop} is called. Unless it was stopped, the views and the sinks then have
     * all that was read, and the sinks are closed.
     *
     * <p>It throws the error that stops the source, a sink or the engine. It waits 30 seconds for a destination that is down
     * at the end. A view that fails does not end it; see {@link #failures}. An interrupt stops the engine, and is thrown as
     * INTERRUPTED.
     */
    public void run() {
        supervisor.run(false);
    }

    /**
     * As {@link #run}, but the source ends once it has given all that was committed before this call. Only its commits move
     * {@code now()}. Afterwards the engine can still be read.
     */
    public void runUntilIdle() {
        supervisor.run(true);
    }

    /** Asks the sources, the sinks and the engine's own work to end, and so {@link #run} to return. It does not wait. Then close the engine. */
    public void stop() {
        supervisor.stop();
    }

    /** How the engine, its sources, its sinks and its listeners are doing. It never waits and never throws, so a probe can call it. */
    public Health health() {
        return supervisor.health();
    }

    /**
     * Waits until the store has its first snapshot, no view is recovering or backfilling, and every source is up. Says whether
     * that is so. Throws the error that has stopped a source or the engine.
     */
    public boolean awaitReady(Duration timeout) throws InterruptedException {
        return host.awaitCondition(timeout, supervisor::isServing);
    }

    /**
     * The errors of the views that have failed, or whose rebuilds have. If the engine {@linkplain EngineBuilder#follow follows}
     * a flow, only the views that this concerns count. It also answers after {@link #close}, which applies the limits once more.
     */
    public List<LockstepException> failures() {
        return supervisor.failures();
    }

    /**
     * Starts the new views of a flow, durably, and refuses changed SQL. Its new tables belong to the default source. It
     * returns once the views have caught up, unless they wait for a source's snapshot; see {@link #awaitReady}.
     */
    public void activate(String flow) {
        activate(FlowDefinition.of(flow));
    }

    /** Starts a view of a typed plan, as {@link #activate(String)} does. */
    public void activate(String view, Plan plan) {
        activate(plan.asView(view));
    }

    /** As {@link #activate(String)}, but a view whose SQL has changed is rebuilt. */
    public void replace(String flow) {
        replace(FlowDefinition.of(flow));
    }

    /** Computes a view anew from the stored tables, under a new identity. */
    public void rebuild(String view) {
        rebuild(view, RebuildFrom.STORED_TABLES);
    }

    @Override
    public void retire(String view) {
        super.retire(view);
        supervisor.reads().dropIndex(view);
    }

    /** The default source, fed by hand. */
    public ManualSource manualSource() {
        return manualSource(DEFAULT_SOURCE, "");
    }

    /** A source that is fed by hand, with the tables that these CREATE TABLEs declare. They start empty. */
    public ManualSource manualSource(String name, String tables) {
        host.requireStarted();
        return supervisor.sources().manual(name, tables);
    }

    /** Follows a URL as the default source. Its connector must be on the class path. */
    public Attachment attach(String url) {
        return attach(url, ConnectorOptions.none());
    }

    /** Follows a URL as the default source, with properties or credentials. */
    public Attachment attach(String url, ConnectorOptions options) {
        return attach(SourceConnector.of(url, options));
    }

    /** Follows a connector as the default source. */
    public Attachment attach(SourceConnector connector) {
        return attach(DEFAULT_SOURCE, connector, "");
    }

    /**
     * Follows a connector, from when the store first needs one of its tables.
     *
     * @param tables its CREATE TABLEs, which a database that has a catalog does not need
     */
    public Attachment attach(String name, SourceConnector connector, String tables) {
        host.requireStarted();
        return supervisor.sources().attach(name, connector, tables);
    }

    /** Sends every view to a URL. Its connector must be on the class path. */
    public Attachment publishTo(String url) {
        return publishTo(url, ConnectorOptions.none());
    }

    /** Sends every view to a URL, with properties or credentials. */
    public Attachment publishTo(String url, ConnectorOptions options) {
        return publishTo(SinkConnector.of(url, options));
    }

    /** Sends every view to a destination, and connects again whenever that is lost. */
    public Attachment publishTo(SinkConnector connector) {
        return host.call(() -> supervisor.consumers().addSink(new SinkAttachment(host, connector)));
    }

    /**
     * Calls back with every revision of a view from its present one on, in order, on a thread of its own. The view must have
     * been activated. A slow listener only falls behind.
     *
     * <p>The listener ends if it throws, or if the view fails or is retired. That error completes {@link Attachment#ended},
     * shows in {@link #health}, and goes to the notices. An exception of your own is also logged with its stack trace, to the
     * platform's logger {@code dev.lockstep}.
     *
     * @param onStart takes a complete revision: the first, and another after each reset
     * @param onDelta takes each revision after that
     */
    public Attachment listen(String view, Consumer<RelationalRevision> onStart, Consumer<Next.Delta> onDelta) {
        return host.call(
                () -> supervisor.consumers().addListener(new ListenerAttachment(host, view, onStart, onDelta)));
    }

    /** A reader for a consumer that keeps its own position. The view need not exist yet. */
    public ViewReader reader(String view) {
        return supervisor.reads().reader(view);
    }

    /**
     * The row of the view's newest revision that has these values in its key's columns. The first lookup in a view reads all
     * of it into an index, which goes to disk if it is large. Throws the view's error if it has failed.
     */
    public Optional<Row> lookup(String view, @Nullable Object... key) {
        return supervisor.reads().index(view).get(Arrays.asList(key));
    }

    /** The rows of the view's newest revision whose keys start with these values, in key order. */
    public List<Row> lookupPrefix(String view, @Nullable Object... prefix) {
        return lookupRange(view, KeyBounds.prefix(prefix));
    }

    /** The rows of the view's newest revision whose keys are in a range. All are of one revision, and all are held in memory. */
    public List<Row> lookupRange(String view, KeyBounds keys) {
        return supervisor.reads().index(view).range(keys);
    }

    /**
     * Waits until a view shows a source's transaction, and says whether it does. Throws the view's error if it never will.
     * It searches the view's retained revisions, at most 65,536 back. So it does not find a transaction that changed no
     * captured table, or that came before the view was activated or last rebuilt.
     *
     * @param transaction the source's own id, which in PostgreSQL is {@code txid_current() % 4294967296}
     */
    public boolean awaitVisible(String view, String source, String transaction, Duration timeout)
            throws InterruptedException {
        return host.awaitCondition(timeout, new CommitVisibility(host, view, source, transaction)::isVisible);
    }

    /**
     * Gives Lockstep's own servers and metrics their way into the engine. Every type that it serves is internal, and may change
     * in any release.
     */
    public <T> T unwrap(Class<T> type) {
        return Stream.of(supervisor, host.engine())
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("the engine has no " + type.getName()));
    }

    /**
     * Stops the sources, gives listeners and sinks five seconds to catch up, and closes the store. No thread or file is
     * left. Throws the error that stopped the engine itself, if one did.
     */
    @Override
    public void close() {
        supervisor.close();
    }
}
