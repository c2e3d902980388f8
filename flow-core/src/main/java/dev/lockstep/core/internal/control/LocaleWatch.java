package dev.lockstep.core.internal.control;

import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.Threads;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.catalog.activation.SourceLocales;
import dev.lockstep.core.internal.lifecycle.Lifecycle;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.error.LockstepException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Asks a live database for its collations now and then, since an upgrade of its machine changes them while the engine
 * runs. It takes the engine's lock only if they have changed, and then repairs the views that depend on them.
 */
public final class LocaleWatch implements AutoCloseable {
    public static final Duration INTERVAL = Duration.ofMinutes(1);

    private final LiveEngine engine;
    private final Supplier<SourceAccess> sources;
    private final Duration interval;
    private final CountDownLatch stop = new CountDownLatch(1);
    private final Thread thread = new Thread(this::watchUntilStopped, "lockstep-locale-watch");

    private LocaleWatch(LiveEngine engine, Supplier<SourceAccess> sources, Duration interval) {
        this.engine = engine;
        this.sources = sources;
        this.interval = interval;
    }

    public static LocaleWatch start(LiveEngine engine, Supplier<SourceAccess> sources, Duration interval) {
        LocaleWatch watch = new LocaleWatch(engine, sources, interval);
        watch.thread.start();
        return watch;
    }

    private void watchUntilStopped() {
        try {
            while (!stop.await(interval.toNanos(), TimeUnit.NANOSECONDS)) {
                look();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void look() {
        try {
            SourceAccess access = sources.get();
            if (SourceLocales.haveChanged(
                    new StoreFolder(engine.folder()).catalog().current(), access)) {
                DeferredCatalog.activate(engine, access, Lifecycle::reviewLocales);
            }
        } catch (LockstepException e) {
            // The source reports its own outages, and the engine its own faults. The next look tries again.
        }
    }

    @Override
    public void close() {
        stop.countDown();
        Threads.join(thread);
    }
}
