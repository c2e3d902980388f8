package dev.lockstep.core;

import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.control.DeferredCatalog;
import dev.lockstep.core.internal.embedded.EngineHost;
import dev.lockstep.core.internal.lifecycle.Lifecycle;
import dev.lockstep.core.status.SourceHealth;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.spi.source.Source;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.sql.internal.Flow;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** An engine's sources by name: those that a connector feeds, and those that are fed by hand. */
final class AttachedSources {
    private final EngineHost host;
    private final boolean shedsColumns;
    private final Map<String, SourceAttachment> connected = new ConcurrentHashMap<>();
    private final Map<String, ManualSource> manual = new ConcurrentHashMap<>();

    AttachedSources(EngineHost host, boolean shedsColumns) {
        this.host = host;
        this.shedsColumns = shedsColumns;
    }

    /** @param declaring the source that gets the new tables of a flow */
    SourceAccess access(String declaring) {
        Map<String, Catalog> catalogs = new TreeMap<>();
        connected.forEach((name, source) -> source.catalog().ifPresent(catalog -> catalogs.put(name, catalog)));
        return new SourceAccess(true, catalogs, declaring);
    }

    Optional<SourceConnector> connector(String name) {
        return Optional.ofNullable(connected.get(name)).map(SourceAttachment::connector);
    }

    synchronized ManualSource manual(String name, String tables) {
        host.requireUsable();
        requireFree(name, false);
        ManualSource source = manual.computeIfAbsent(name, unused -> host.call(() -> new ManualSource(host, name)));
        declare(name, tables);
        source.startNewTables();
        return source;
    }

    synchronized Attachment attach(String name, SourceConnector connector, String tables) {
        host.requireUsable();
        requireFree(name, true);
        SourceAttachment source = host.call(() -> add(name, connector, connector.open(host.connectorContext())));
        try {
            declare(name, tables);
            if (access(name).hasCatalog(name)) {
                reviewDatabase(name);
            }
        } catch (RuntimeException e) {
            connected.remove(name);
            source.close();
            throw e;
        }
        source.start();
        return source;
    }

    /** Adds an open source, and does not start it. */
    SourceAttachment add(String name, SourceConnector connector, Source source) {
        SourceAttachment attachment = new SourceAttachment(host, name, connector, source, () -> access(name));
        connected.put(name, attachment);
        return attachment;
    }

    /** Repairs the views of an earlier run whose locale the database no longer has, and sheds columns if that was asked for. */
    private void reviewDatabase(String name) {
        host.run(() -> {
            if (host.engine().sourceContext(name).store().position().isPresent()) {
                DeferredCatalog.activate(host.engine(), access(name), Lifecycle::reviewLocales);
            }
            if (shedsColumns) {
                host.engine().run(core -> core.lifecycle().shedColumns(name, true));
            }
        });
    }

    private void requireFree(String name, boolean forConnector) {
        if (!name.matches("[\\w.-]+")) {
            throw ErrorCode.BAD_ARGUMENT.error(
                    "a source's name is made of letters, digits, dots, hyphens and underscores");
        }
        if ((connected.containsKey(name) && !connected.get(name).hasEnded())
                || (forConnector && manual.containsKey(name))) {
            throw ErrorCode.BAD_ARGUMENT
                    .error("the engine already has a source of this name")
                    .with(Fact.SOURCE, name);
        }
    }

    private void declare(String name, String tables) {
        if (!tables.isBlank()) {
            host.run(() -> DeferredCatalog.activate(
                    host.engine(),
                    access(name),
                    (views, access) -> views.activate(Flow.parse(tables, "the tables of " + name), access, false)));
        }
    }

    void startNewTables() {
        manual.values().forEach(ManualSource::startNewTables);
    }

    Map<String, SourceHealth> health() {
        Map<String, SourceHealth> health = new HashMap<>();
        connected.forEach((name, source) -> source.health().ifPresent(found -> health.put(name, found)));
        manual.forEach((name, source) -> health.put(name, source.health()));
        return health;
    }

    void requireNoneFailed() {
        connected
                .values()
                .forEach(source -> source.failure().ifPresent(failure -> {
                    throw failure;
                }));
    }

    /** The log that the sources keep for this store, if any of them can tell. */
    OptionalLong bytesHeld() {
        return connected.values().stream()
                .flatMapToLong(source -> source.bytesHeldFor(host.storeId()).stream())
                .reduce(Long::sum);
    }

    void stop() {
        connected.values().forEach(SourceAttachment::stop);
    }

    /** Closing has begun, so no source can be attached after this. */
    void close() {
        List<SourceAttachment> all;
        synchronized (this) {
            all = List.copyOf(connected.values());
        }
        all.forEach(SourceAttachment::close);
    }
}
