package dev.lockstep.core;

import dev.lockstep.core.intercept.CommitInterceptor;
import dev.lockstep.core.intercept.TableInterceptor;
import dev.lockstep.core.intercept.ViewInterceptor;
import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.catalog.Limits;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.catalog.activation.InstalledFunctions;
import dev.lockstep.core.internal.command.NoticeLog;
import dev.lockstep.core.internal.control.CallThreads;
import dev.lockstep.core.internal.embedded.EngineHost;
import dev.lockstep.core.internal.hooks.Interceptors;
import dev.lockstep.core.internal.lifecycle.Lifecycle;
import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.spi.ConnectorContext;
import dev.lockstep.spi.Notices;
import dev.lockstep.spi.function.UserFunction;
import dev.lockstep.spi.source.Source;
import dev.lockstep.spi.source.SourceConnector;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * The settings of an engine that is not open yet. This does what {@code lockstep run flow.sql --source URL} does:
 *
 * <pre>{@code
 * try (FlowEngine engine = FlowEngine.at(Path.of(".lockstep"))
 *         .follow(SourceConnector.of(url), FlowDefinition.read(Path.of("flow.sql")))
 *         .build()) {
 *     engine.run();
 * }
 * }</pre>
 */
public final class EngineBuilder {
    private static final long MIN_MEMORY_BYTES = 1 << 20;
    private static final long DEFAULT_MEMORY_BYTES = 256 << 20;
    private static final long IN_MEMORY_HISTORY_BYTES = 32 << 20;

    private record FollowedFlow(SourceConnector source, FlowDefinition flow) {}

    private final Optional<Path> folder;
    private final List<TableInterceptor> tables = new ArrayList<>();
    private final List<ViewInterceptor> views = new ArrayList<>();
    private final List<CommitInterceptor> commits = new ArrayList<>();
    private final List<UserFunction> functions = new ArrayList<>();
    private long memoryBytes =
            Math.min(DEFAULT_MEMORY_BYTES, Runtime.getRuntime().maxMemory() / 4);
    private Function<Limits, Limits> limits;
    private Clock clock = Clock.systemUTC();
    private Optional<FollowedFlow> followed = Optional.empty();
    private boolean replacesChangedViews;
    private Optional<String> readerGroup = Optional.empty();
    private boolean shedsColumns;
    private Notices notices = NoticeLog.PLATFORM;

    EngineBuilder(Optional<Path> folder) {
        this.folder = folder;
        this.limits =
                stored -> folder.isPresent() ? stored : stored.retaining(stored.retainAge(), IN_MEMORY_HISTORY_BYTES);
    }

    /** The budget for hot state and pending writes. By default it is 256 MB, or a quarter of the heap if that is less. */
    public EngineBuilder memory(long bytes) {
        if (bytes < MIN_MEMORY_BYTES) {
            throw new IllegalArgumentException("the memory must be at least 1 MB");
        }
        memoryBytes = bytes;
        return this;
    }

    /** How much history to keep. The store remembers it. At first it is 7 days and 10 GB, or 32 MB in memory. */
    public EngineBuilder retain(Duration age, long bytes) {
        if (age.isNegative() || bytes < 0) {
            throw new IllegalArgumentException("retention cannot be negative");
        }
        return limit(stored -> stored.retaining(Collections.min(List.of(age, Limits.ANY_AGE)), bytes));
    }

    /** The log to keep for a view that is paused or behind, which then fails. The store remembers it. At first it is 16 GB. */
    public EngineBuilder maxLag(long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("the lag cannot be negative");
        }
        return limit(stored -> stored.withMaxLag(bytes));
    }

    /** Fails a view that has more rows. The store remembers it. At first, and with {@link Long#MAX_VALUE}, there is no limit. */
    public EngineBuilder maxRows(long rows) {
        if (rows <= 0) {
            throw new IllegalArgumentException("the limit on rows must be above zero");
        }
        return limit(stored -> stored.withMaxRows(rows));
    }

    private EngineBuilder limit(UnaryOperator<Limits> change) {
        limits = limits.andThen(change);
        return this;
    }

    /** The clock for {@code now()}, for retention, and for commits that bring no time of their own. By default it is the system's. */
    public EngineBuilder clock(Clock source) {
        clock = source;
        return this;
    }

    /**
     * Follows a connector as the default source, and makes a flow the store's, as {@code lockstep run} does. The flow's new views
     * are activated, and its known ones go on. Unlike with {@link FlowEngine#activate(String)}, a retired view stays retired, and
     * the store lets go of the source's tables and columns that no view reads and the flow does not declare.
     */
    public EngineBuilder follow(SourceConnector source, FlowDefinition flow) {
        followed = Optional.of(new FollowedFlow(source, flow));
        return this;
    }

    /** Rebuilds the views of the {@linkplain #follow followed} flow whose SQL has changed, which are otherwise refused. */
    public EngineBuilder replaceChangedViews() {
        replacesChangedViews = true;
        return this;
    }

    /**
     * Lets a group of the operating system's users read the revisions, though never the tables. The store remembers it. At
     * first, and after {@code "none"}, the store is its owner's alone.
     */
    public EngineBuilder readerGroup(String group) {
        if (folder.isEmpty()) {
            throw new IllegalStateException("a store in memory has no readers outside its process");
        }
        readerGroup = Optional.of(group);
        return this;
    }

    /** As each database is attached, removes from the store those of its columns that no view reads and no flow has declared. */
    public EngineBuilder shedColumns() {
        shedsColumns = true;
        return this;
    }

    /**
     * Takes sentences on progress and failures, on any thread. A listener that implements {@link Notices} gets the warnings
     * apart. By default they go to the platform's logger {@code dev.lockstep}.
     */
    public EngineBuilder notices(Consumer<String> listener) {
        notices = NoticeLog.guarded(listener);
        return this;
    }

    /**
     * Adds Java functions that views and queries can call. Those that the class path lists as services are there anyway, and one
     * that is given here takes the place of a service of the same name.
     */
    public EngineBuilder functions(UserFunction... added) {
        functions.addAll(List.of(added));
        return this;
    }

    /** Adds to the chain that sees each change of a table. */
    public EngineBuilder interceptTables(TableInterceptor interceptor) {
        tables.add(interceptor);
        return this;
    }

    /** Adds to the chain that sees each change of a view. */
    public EngineBuilder interceptViews(ViewInterceptor interceptor) {
        views.add(interceptor);
        return this;
    }

    /** Adds to the chain that sees each commit. */
    public EngineBuilder interceptCommits(CommitInterceptor interceptor) {
        commits.add(interceptor);
        return this;
    }

    /** Builds the engine and starts it. Returns once the views have published again all that they had before a crash. */
    public FlowEngine open() {
        Supervisor supervisor = assemble();
        try {
            supervisor.start();
            supervisor.awaitRecovery();
            return new FlowEngine(supervisor);
        } catch (RuntimeException | Error e) {
            Closer closer = new Closer();
            closer.add(supervisor::close);
            closer.closeAfter(e);
            throw e;
        }
    }

    /**
     * Opens and locks the store and applies these settings, but starts nothing. Sinks, listeners, metrics and servers that are
     * added now miss none of the engine's work. Then call {@link FlowEngine#start}, {@link FlowEngine#run} or {@link
     * FlowEngine#runUntilIdle}.
     */
    public FlowEngine build() {
        return new FlowEngine(assemble());
    }

    private Supervisor assemble() {
        Settings settings = Settings.inline(memoryBytes, clock, notices)
                .withInterceptors(new Interceptors(tables, views, commits, notices))
                .withFunctions(InstalledFunctions.load(functions));
        return CallThreads.onNewThread(() -> {
            Closer opened = new Closer();
            try {
                return assemble(settings, opened);
            } catch (RuntimeException | Error e) {
                opened.closeAfter(e);
                throw e;
            }
        });
    }

    private Supervisor assemble(Settings settings, Closer opened) {
        // The source is opened first, so that one that is refused leaves no new store behind.
        Optional<Source> source = followed.map(wanted -> wanted.source().open(ConnectorContext.of(notices, clock)));
        source.ifPresent(open -> opened.add(open::close));
        // A followed flow reviews the views' locales itself, with the source at hand.
        EngineHost host = EngineHost.open(
                folder, settings, source.isPresent() ? Engine::openOrCreate : Engine.reviewing(Engine::openOrCreate));
        opened.add(host::closeStore);
        AttachedSources sources = new AttachedSources(host, shedsColumns);
        LiveEngine engine = host.engine();
        readerGroup.ifPresent(group -> engine.run(core -> core.shareWith(group)));
        Optional<Supervisor.Followed> run = followed.map(wanted -> new Supervisor.Followed(
                sources.add(FlowEngine.DEFAULT_SOURCE, wanted.source(), source.orElseThrow()),
                engine.call(core ->
                        applyFlow(wanted.flow(), sources.access(FlowEngine.DEFAULT_SOURCE), core.lifecycle()))));
        engine.run(core -> core.lifecycle().limit(limits.apply(core.lifecycle().limits())));
        engine.run(Engine::recordMissingFunctions);
        return new Supervisor(host, sources, run);
    }

    /** Gives the names of the views that the flow concerns. */
    private Set<String> applyFlow(FlowDefinition flow, SourceAccess access, Lifecycle lifecycle) {
        Set<String> concerned = lifecycle.run(flow.parsed(), access, replacesChangedViews);
        if (access.hasCatalog(FlowEngine.DEFAULT_SOURCE)) {
            lifecycle.shedColumns(FlowEngine.DEFAULT_SOURCE, shedsColumns);
        }
        return concerned;
    }
}
