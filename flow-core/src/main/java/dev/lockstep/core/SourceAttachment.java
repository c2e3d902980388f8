package dev.lockstep.core;

import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.command.NoticeLog;
import dev.lockstep.core.internal.control.LocaleWatch;
import dev.lockstep.core.internal.embedded.EngineHost;
import dev.lockstep.core.status.SourceHealth;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.revisions.internal.PublishWatch;
import dev.lockstep.spi.internal.source.CatalogSource;
import dev.lockstep.spi.internal.source.DatabaseSource;
import dev.lockstep.spi.internal.source.SourceRunner;
import dev.lockstep.spi.source.Detachable;
import dev.lockstep.spi.source.Source;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceMonitor;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/** A source connector that is attached. */
final class SourceAttachment implements Attachment {
    private final EngineHost host;
    private final SourceConnector connector;
    private final Source source;
    private final Supplier<SourceAccess> access;
    private final SourceContext context;
    private final AttachmentThread thread;
    private volatile boolean waitsForTables = true;
    private volatile boolean untilIdle;
    private volatile boolean isStopped;
    private volatile boolean isClosed;

    /** Takes over {@code source}, which the connector has opened. */
    SourceAttachment(
            EngineHost host, String name, SourceConnector connector, Source source, Supplier<SourceAccess> access) {
        this.host = host;
        this.connector = connector;
        this.source = source;
        this.access = access;
        this.context = host.engine().sourceContext(name);
        this.thread = new AttachmentThread("lockstep-source", "The source " + name, host.notices(), this::follow);
    }

    /** Starts a source whose views may be activated later. */
    void start() {
        thread.start(false);
    }

    /** Starts the builder's source, whose flow is active already. */
    void startFollowed(boolean endsWhenIdle, boolean isAwaited) {
        waitsForTables = false;
        untilIdle = endsWhenIdle;
        thread.start(isAwaited);
    }

    private void follow() throws InterruptedException {
        try (source;
                LocaleWatch unused = source instanceof DatabaseSource
                        ? LocaleWatch.start(host.engine(), access, LocaleWatch.INTERVAL)
                        : null) {
            if (waitsForTables) {
                awaitWantedTable();
            }
            if (!isStopped) {
                SourceRunner.run(source, context, untilIdle);
            }
        }
    }

    /** A snapshot taken before any view has asked for a table would be empty, and every table would need one of its own. */
    private void awaitWantedTable() throws InterruptedException {
        try (PublishWatch published = host.engine().publishSignal().publishWatch()) {
            while (!isStopped
                    && context.store().position().isEmpty()
                    && context.store().wanted().isEmpty()) {
                published.await(List.of(), Long.MAX_VALUE);
            }
        }
    }

    SourceConnector connector() {
        return connector;
    }

    Optional<Catalog> catalog() {
        return CatalogSource.catalogOf(source);
    }

    OptionalLong bytesHeldFor(UUID storeId) {
        return source instanceof Detachable holder && !hasEnded() ? holder.bytesHeldFor(storeId) : OptionalLong.empty();
    }

    /** Gives nothing once it is closed or has read its input to the end. */
    Optional<SourceHealth> health() {
        Optional<String> failure = failure().map(Throwable::getMessage);
        if (isClosed || (hasEnded() && failure.isEmpty())) {
            return Optional.empty();
        }
        SourceMonitor.Reading reading = context.monitor().read();
        return Optional.of(new SourceHealth(
                reading.isUp() && failure.isEmpty(),
                reading.lastContact(),
                failure.or(reading::problem),
                reading.backlog()));
    }

    /** The error that has ended it, until it is closed. */
    Optional<LockstepException> failure() {
        return thread.failure().filter(unused -> !isClosed).map(NoticeLog::catalogued);
    }

    boolean hasEnded() {
        return thread.hasEnded();
    }

    /** Waits for the end, and throws the error if there was one. */
    void awaitEnd() {
        thread.awaitResult();
    }

    /** Asks it to end, and does not wait. */
    void stop() {
        isStopped = true;
        source.stop();
        host.engine().publishSignal().signal();
    }

    @Override
    public CompletionStage<Void> ended() {
        return thread.ended();
    }

    @Override
    public void close() {
        host.requireOutsideHooks();
        isClosed = true;
        if (thread.abandon()) {
            source.close();
        } else {
            stop();
            thread.join();
        }
    }
}
