package dev.lockstep.core.internal.embedded;

import dev.lockstep.core.internal.LiveSnapshot;
import dev.lockstep.core.internal.command.StatusReader;
import dev.lockstep.core.internal.command.StoreBackend;
import dev.lockstep.core.internal.control.Cancellation;
import dev.lockstep.core.internal.control.Control;
import dev.lockstep.core.internal.control.ControlRequest;
import dev.lockstep.core.internal.control.EngineControl;
import dev.lockstep.core.internal.control.FrozenStore;
import dev.lockstep.core.internal.control.RunningEngine;
import dev.lockstep.core.internal.query.StoreSnapshot;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.core.query.QueryResult;
import dev.lockstep.core.status.StoreStatus;
import dev.lockstep.spi.internal.source.DatabaseSource;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The store of an engine in this process. */
public record EmbeddedStore(EngineHost host, RunningEngine running, ViewReads reads) implements StoreBackend {
    @Override
    public Path folder() {
        return host.engine().folder();
    }

    @Override
    public Path scratch() {
        return host.scratch();
    }

    @Override
    public Settings settings() {
        return host.settings();
    }

    @Override
    public StoreStatus status() {
        host.requireReadable();
        return host.revisions().exists()
                ? StatusReader.read(folder(), Optional.of(running.health()))
                : new StoreStatus(List.of(), Optional.of(running.health()));
    }

    @Override
    public String send(ControlRequest request) {
        host.requireStarted();
        return host.call(() -> {
            try (Control control = EngineControl.embedded(running)) {
                return control.send(request);
            }
        });
    }

    @Override
    public <T> T read(Function<Cancellation, T> reading) {
        host.requireReadable();
        return host.read(reading);
    }

    @Override
    public void track(QueryResult result) {
        reads.closeWithEngine(result);
    }

    @Override
    public StoreSnapshot snapshotWithTables(Cancellation cancellation) {
        return LiveSnapshot.of(host.engine());
    }

    @Override
    public FrozenStore freeze(Cancellation cancellation) {
        return FrozenStore.through(EngineControl.embedded(running), folder());
    }

    @Override
    public <T> T withDatabase(Cancellation cancellation, BiFunction<DatabaseSource, Control, T> use) {
        try (DatabaseSource database = StoreBackend.openDatabase(running.defaultConnector(), settings());
                Control control = EngineControl.embedded(running)) {
            return use.apply(database, control);
        }
    }
}
