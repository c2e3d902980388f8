package dev.lockstep.core;

import dev.lockstep.core.intercept.CommitInterceptor;
import dev.lockstep.core.intercept.TableInterceptor;
import dev.lockstep.core.intercept.ViewInterceptor;
import dev.lockstep.core.internal.catalog.Limits;
import dev.lockstep.core.internal.hooks.Interceptors;
import dev.lockstep.core.internal.store.Settings;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** The settings of an engine that is not open yet. */
public final class EngineBuilder {
    private static final String LOGGER = "dev.lockstep";
    private static final long MIN_MEMORY_BYTES = 1 << 20;
    private static final long DEFAULT_MEMORY_BYTES = 256 << 20;
    private static final long IN_MEMORY_HISTORY_BYTES = 32 << 20;

    private final Optional<Path> folder;
    private final List<TableInterceptor> tables = new ArrayList<>();
    private final List<ViewInterceptor> views = new ArrayList<>();
    private final List<CommitInterceptor> commits = new ArrayList<>();
    private long memoryBytes =
            Math.min(DEFAULT_MEMORY_BYTES, Runtime.getRuntime().maxMemory() / 4);
    private UnaryOperator<Limits> limits;
    private Optional<String> readerGroup = Optional.empty();
    private boolean shedsColumns;
    private Consumer<String> notices = sentence -> System.getLogger(LOGGER).log(System.Logger.Level.INFO, sentence);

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
        limits = stored -> stored.retaining(Collections.min(List.of(age, Limits.ANY_AGE)), bytes);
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

    /** Takes sentences on progress and failures, on any thread. By default they go to the platform's logger {@code dev.lockstep}. */
    public EngineBuilder notices(Consumer<String> listener) {
        notices = listener;
        return this;
    }

    public EngineBuilder interceptTables(TableInterceptor interceptor) {
        tables.add(interceptor);
        return this;
    }

    public EngineBuilder interceptViews(ViewInterceptor interceptor) {
        views.add(interceptor);
        return this;
    }

    public EngineBuilder interceptCommits(CommitInterceptor interceptor) {
        commits.add(interceptor);
        return this;
    }

    /** Returns once the views have published again all that they had before a crash. */
    public FlowEngine open() {
        Consumer<String> listener = notices;
        Consumer<String> harmless = sentence -> {
            try {
                listener.accept(sentence);
            } catch (RuntimeException e) {
                // It is called in the middle of the engine's writes, which must not end there.
                System.getLogger(LOGGER)
                        .log(System.Logger.Level.WARNING, "The taker of notices threw on: " + sentence, e);
            }
        };
        Settings settings = Settings.inline(memoryBytes, Clock.systemUTC(), harmless)
                .withInterceptors(new Interceptors(tables, views, commits, harmless));
        return new FlowEngine(
                Host.open(folder, settings, core -> {
                    core.lifecycle().limit(limits.apply(core.lifecycle().limits()));
                    readerGroup.ifPresent(core::shareWith);
                }),
                shedsColumns);
    }
}
