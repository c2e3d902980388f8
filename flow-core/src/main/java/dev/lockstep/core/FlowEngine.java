package dev.lockstep.core;

import dev.lockstep.core.internal.Lifecycle;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.control.Lookups;
import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.core.plan.Plan;
import dev.lockstep.format.Next;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.Row;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.spi.internal.source.SourceFactory;
import dev.lockstep.spi.sink.SinkConnector;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.sql.internal.Flow;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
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
 */
public final class FlowEngine implements AutoCloseable {
    /** The name of a source that is given none, and of the one that the {@code lockstep} command follows. */
    public static final String DEFAULT_SOURCE = Commit.DEFAULT_SOURCE;

    private final Host host;
    private final Sources sources;
    private final Attachments consumers = new Attachments();
    private final Map<String, KeyIndex> indexes = new ConcurrentHashMap<>();
    private final Set<ViewReader> readers = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
    private final Closer closer = new Closer();

    FlowEngine(Host host, boolean shedsColumns) {
        this.host = host;
        this.sources = new Sources(host, shedsColumns);
        closer.add(host::close);
        closer.add(() -> List.copyOf(readers).forEach(ViewReader::close));
        closer.add(() -> indexes.values().forEach(KeyIndex::close));
        closer.add(host::stopReads);
        closer.add(consumers::finish);
        closer.add(host::stopCalls);
        closer.add(sources::close);
        host.listenForCommands(() -> sources.access(DEFAULT_SOURCE)).ifPresent(server -> closer.add(server::close));
    }

    /** An engine on the store in a folder, which it creates if that is new or empty. */
    public static EngineBuilder at(Path folder) {
        return new EngineBuilder(Optional.of(folder));
    }

    /** An engine whose store is on the heap, and ends with it. */
    public static EngineBuilder inMemory() {
        return new EngineBuilder(Optional.empty());
    }

    /**
     * Starts the new views of a flow, durably, and refuses changed SQL. Its new tables belong to the default source. It
     * returns once the views have caught up, unless they wait for a source's snapshot.
     */
    public void activate(String flow) {
        start((views, access) -> views.activate(Flow.parse(flow, "the flow"), access, false));
    }

    public void activate(String view, Plan plan) {
        activate(plan.asView(view));
    }

    /** As {@link #activate(String)}, but a view whose SQL has changed is rebuilt. */
    public void replace(String flow) {
        start((views, access) -> views.activate(Flow.parse(flow, "the flow"), access, true));
    }

    /** Computes a view anew from the stored tables, under a new identity. */
    public void rebuild(String view) {
        start((views, access) -> views.rebuild(view, SourceAccess.NONE));
    }

    private void start(BiFunction<Lifecycle, SourceAccess, Set<String>> activation) {
        Set<String> views =
                host.call(() -> Lookups.activate(host.engine(), sources.access(DEFAULT_SOURCE), activation));
        sources.startNewTables();
        host.settle(views);
    }

    public void retire(String view) {
        host.run(() -> host.engine().run(core -> core.lifecycle().retire(view)));
        Optional.ofNullable(indexes.remove(view)).ifPresent(KeyIndex::close);
    }

    /** The default source, fed by hand. */
    public ManualSource manualSource() {
        return manualSource(DEFAULT_SOURCE, "");
    }

    /** A source that is fed by hand, with the tables that these CREATE TABLEs declare. They start empty. */
    public ManualSource manualSource(String name, String tables) {
        host.requireUsable();
        return sources.manual(name, tables);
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
        if (!(connector instanceof SourceFactory factory)) {
            throw new IllegalArgumentException("not one of Lockstep's connectors: " + connector);
        }
        host.requireUsable();
        return sources.attach(name, factory, tables);
    }

    /** Sends every view to a destination, and connects again whenever that is lost. */
    public Attachment publishTo(SinkConnector connector) {
        return host.call(() -> consumers.add(new Publishing(host, connector)));
    }

    /**
     * Calls back with every revision of a view from its present one on, in order. A slow listener only falls behind. It ends
     * if it throws, or if the view fails or is retired.
     *
     * @param onStart takes a complete revision: the first, and another after each reset
     * @param onDelta takes each revision after that
     */
    public Attachment listen(String view, Consumer<RelationalRevision> onStart, Consumer<Next.Delta> onDelta) {
        return host.call(() -> consumers.add(new Listening(host, view, onStart, onDelta)));
    }

    /** A reader for a consumer that keeps its own position. */
    public ViewReader reader(String view) {
        host.requireReadable();
        ViewReader reader = host.engine().reader(view);
        readers.add(reader);
        return reader;
    }

    /**
     * The row of the view's newest revision that has these values in its key's columns. The first call for a view reads all
     * of it into an index, which goes to disk if it is large. Throws the view's error if it has failed.
     */
    public Optional<Row> lookup(String view, @Nullable Object... key) {
        host.requireReadable();
        host.revisions().view(view);
        return indexes.computeIfAbsent(view, name -> new KeyIndex(host, name)).get(Arrays.asList(key));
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
        host.requireReadable();
        return new Visibility(
                        host,
                        view,
                        commit -> commit.source().equals(source) && transaction.equals(commit.transaction()))
                .await(timeout);
    }

    /**
     * Stops the sources, gives listeners and sinks five seconds to catch up, and closes the store. No thread or file is
     * left. Throws the error that stopped the engine itself, if one did.
     */
    @Override
    public void close() {
        host.closeWith(closer);
    }
}
