package dev.lockstep.core;

import dev.lockstep.core.internal.Lifecycle;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.control.Lookups;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.Catalog;
import dev.lockstep.spi.internal.source.SourceFactory;
import dev.lockstep.sql.internal.Flow;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** An engine's sources by name: those that a connector feeds, and those that are fed by hand. */
final class Sources {
    private final Host host;
    private final boolean shedsColumns;
    private final Map<String, Following> followed = new ConcurrentHashMap<>();
    private final Map<String, ManualSource> manual = new ConcurrentHashMap<>();

    Sources(Host host, boolean shedsColumns) {
        this.shedsColumns = shedsColumns;
        this.host = host;
    }

    SourceAccess access(String declaring) {
        Map<String, Catalog> catalogs = new TreeMap<>();
        followed.forEach((name, source) -> source.catalog().ifPresent(catalog -> catalogs.put(name, catalog)));
        return new SourceAccess(true, catalogs, declaring);
    }

    synchronized ManualSource manual(String name, String tables) {
        host.requireUsable();
        requireFree(name, false);
        ManualSource source = manual.computeIfAbsent(name, unused -> new ManualSource(host, name));
        declare(name, tables);
        source.startNewTables();
        return source;
    }

    synchronized Attachment attach(String name, SourceFactory factory, String tables) {
        host.requireUsable();
        requireFree(name, true);
        Following source = new Following(host, name, factory, () -> access(name));
        followed.put(name, source);
        try {
            declare(name, tables);
            if (access(name).hasCatalog(name)) {
                meetDatabase(name);
            }
        } catch (RuntimeException e) {
            followed.remove(name);
            source.abandon();
            throw e;
        }
        source.start();
        return source;
    }

    /** The views of an earlier run may not have been planned in the database's locale as it is now. */
    private void meetDatabase(String name) {
        host.run(() -> {
            if (host.engine().call(core -> core.ingest(name).position().isPresent())) {
                Lookups.activate(host.engine(), access(name), Lifecycle::reviewLocales);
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
        if ((followed.containsKey(name) && !followed.get(name).hasEnded())
                || (forConnector && manual.containsKey(name))) {
            throw ErrorCode.BAD_ARGUMENT
                    .error("the engine already has a source of this name")
                    .with(Fact.SOURCE, name);
        }
    }

    private void declare(String name, String tables) {
        if (!tables.isBlank()) {
            host.run(() -> Lookups.activate(
                    host.engine(),
                    access(name),
                    (views, access) -> views.activate(Flow.parse(tables, "the tables of " + name), access, false)));
        }
    }

    void startNewTables() {
        manual.values().forEach(ManualSource::startNewTables);
    }

    /** Closing has begun, so no source can be attached after this. */
    void close() {
        List<Following> all;
        synchronized (this) {
            all = List.copyOf(followed.values());
        }
        all.forEach(Following::close);
    }
}
