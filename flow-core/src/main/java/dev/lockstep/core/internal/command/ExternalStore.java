package dev.lockstep.core.internal.command;

import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.catalog.activation.InstalledFunctions;
import dev.lockstep.core.internal.control.CallThreads;
import dev.lockstep.core.internal.control.Cancellation;
import dev.lockstep.core.internal.control.Control;
import dev.lockstep.core.internal.control.ControlClient;
import dev.lockstep.core.internal.control.ControlRequest;
import dev.lockstep.core.internal.control.FrozenStore;
import dev.lockstep.core.internal.control.StoreSnapshots;
import dev.lockstep.core.internal.query.StoreSnapshot;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.core.status.Health;
import dev.lockstep.core.status.StoreStatus;
import dev.lockstep.spi.ConnectorContext;
import dev.lockstep.spi.Notices;
import dev.lockstep.spi.function.UserFunction;
import dev.lockstep.spi.internal.source.DatabaseSource;
import dev.lockstep.spi.source.Detachable;
import dev.lockstep.spi.source.Source;
import dev.lockstep.spi.source.SourceConnector;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A store that this process runs no engine on. Each call goes through the running engine's socket, or else opens the store.
 *
 * @param functions those given in code, beside the services of the class path
 * @param stop ends the calls under way
 */
public record ExternalStore(
        Path folder, Optional<SourceConnector> source, Notices notices, List<UserFunction> functions, Cancellation stop)
        implements StoreBackend {
    private static final long MEMORY_BYTES =
            Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 2);

    /** The caller may not be allowed to write to the store. */
    @Override
    public Path scratch() {
        return Path.of(System.getProperty("java.io.tmpdir"));
    }

    @Override
    public Settings settings() {
        Settings settings = Settings.inline(MEMORY_BYTES, Clock.systemUTC(), notices);
        return functions.isEmpty() ? settings : settings.withFunctions(InstalledFunctions.load(functions));
    }

    @Override
    public StoreStatus status() {
        Optional<Health> engine = ControlClient.status(folder, notices);
        // An interrupt would look like an engine that does not answer.
        Cancellation.requireNoInterrupt();
        return StatusReader.read(folder, engine);
    }

    @Override
    public String send(ControlRequest request) {
        return read(cancellation -> {
            try (Source opened = request.mayCopyTables() ? openSource() : null;
                    Control control = Control.open(
                            folder,
                            Optional.ofNullable(opened),
                            settings(),
                            request.createsStore() ? Engine::openOrCreate : Engine::open,
                            cancellation)) {
                if (opened != null && control.isRemote()) {
                    requireFollowed(opened, control);
                }
                return control.send(request);
            }
        });
    }

    private @Nullable Source openSource() {
        return source.map(connector -> connector.open(ConnectorContext.of(notices, Clock.systemUTC())))
                .orElse(null);
    }

    /** A running engine takes snapshots from its own source, whichever one a command names. */
    private void requireFollowed(Source named, Control engine) {
        Optional<String> position = engine.position();
        if (named instanceof DatabaseSource database && position.isPresent()) {
            database.requireOriginOf(position.get());
        } else {
            notices.accept("An engine is running, and takes any snapshot from the source that it follows.");
        }
    }

    @Override
    public <T> T read(Function<Cancellation, T> reading) {
        Cancellation.requireNoInterrupt();
        CallThreads thread = new CallThreads();
        try {
            return thread.callCancellably(stop, reading);
        } finally {
            thread.stop();
        }
    }

    @Override
    public StoreSnapshot snapshotWithTables(Cancellation cancellation) {
        return StoreSnapshots.withTables(folder, MEMORY_BYTES, notices, cancellation);
    }

    @Override
    public FrozenStore freeze(Cancellation cancellation) {
        return FrozenStore.open(folder, notices, cancellation);
    }

    @Override
    public <T> T withDatabase(Cancellation cancellation, BiFunction<DatabaseSource, Control, T> use) {
        try (DatabaseSource database = StoreBackend.openDatabase(source, settings());
                Control control = Control.open(folder, Optional.of(database), settings(), Engine::open, cancellation)) {
            return use.apply(database, control);
        }
    }

    public List<String> detach() {
        return read(unused -> {
            UUID storeId = new StoreFolder(folder).storeId();
            try (Detachable database = StoreBackend.openAs(Detachable.class, source, settings())) {
                return database.detach(storeId);
            }
        });
    }
}
