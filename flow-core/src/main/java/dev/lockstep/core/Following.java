package dev.lockstep.core;

import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.control.LocaleWatch;
import dev.lockstep.format.internal.type.Catalog;
import dev.lockstep.revisions.internal.Doorbell;
import dev.lockstep.spi.internal.source.DatabaseSource;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.Source;
import dev.lockstep.spi.internal.source.SourceFactory;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/** A connector that is attached. */
final class Following implements Attachment {
    private final Host host;
    private final Source source;
    private final Supplier<SourceAccess> access;
    private final Worker worker;
    private volatile boolean closed;

    Following(Host host, String name, SourceFactory factory, Supplier<SourceAccess> access) {
        this.access = access;
        this.host = host;
        this.source = factory.open(host.notices());
        this.worker = new Worker(
                "lockstep-source",
                "The source " + name,
                host.notices(),
                () -> follow(host.engine().ingest(name)));
    }

    void start() {
        worker.start();
    }

    /** For one that was never started. */
    void abandon() {
        source.close();
    }

    Optional<Catalog> catalog() {
        return source.catalog();
    }

    /** A snapshot taken before any view has asked for a table would be empty, and every table would need one of its own. */
    private void follow(Ingest ingest) throws InterruptedException {
        try (source;
                LocaleWatch unused = source instanceof DatabaseSource
                        ? LocaleWatch.start(host.engine(), access, LocaleWatch.INTERVAL)
                        : null;
                Doorbell doorbell = host.engine().chime().doorbell()) {
            while (!closed && ingest.position().isEmpty() && ingest.wanted().isEmpty()) {
                doorbell.await(List.of(), Long.MAX_VALUE);
            }
            if (!closed) {
                source.run(ingest, false);
            }
        } finally {
            ingest.discard();
        }
    }

    boolean hasEnded() {
        return worker.hasEnded();
    }

    @Override
    public CompletionStage<Void> ended() {
        return worker.ended();
    }

    @Override
    public void close() {
        host.requireOutsideHooks();
        closed = true;
        source.stop();
        host.engine().chime().ring();
        worker.join();
    }
}
