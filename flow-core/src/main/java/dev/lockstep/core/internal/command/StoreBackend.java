package dev.lockstep.core.internal.command;

import dev.lockstep.core.internal.control.Cancellation;
import dev.lockstep.core.internal.control.Control;
import dev.lockstep.core.internal.control.ControlRequest;
import dev.lockstep.core.internal.control.FrozenStore;
import dev.lockstep.core.internal.query.StoreSnapshot;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.core.query.QueryResult;
import dev.lockstep.core.status.StoreStatus;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.spi.ConnectorContext;
import dev.lockstep.spi.internal.source.DatabaseSource;
import dev.lockstep.spi.source.Source;
import dev.lockstep.spi.source.SourceConnector;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The store operations whose implementation depends on whether the engine runs in this process. */
public interface StoreBackend {
    Path folder();

    /** A folder for what a query spills. */
    Path scratch();

    Settings settings();

    StoreStatus status();

    /** Carries out a lifecycle command, and gives the answer. */
    String send(ControlRequest request);

    /** Runs a read where an interrupt of the caller cannot harm the store. The methods below may be called only within one. */
    <T> T read(Function<Cancellation, T> reading);

    /** Notes a result whose files lie in the {@link #scratch} folder, which may not outlast the engine. */
    default void track(QueryResult result) {}

    StoreSnapshot snapshotWithTables(Cancellation cancellation);

    FrozenStore freeze(Cancellation cancellation);

    /** Opens the default source, which must be a database, and a control of the store. */
    <T> T withDatabase(Cancellation cancellation, BiFunction<DatabaseSource, Control, T> use);

    static DatabaseSource openDatabase(Optional<SourceConnector> connector, Settings settings) {
        return openAs(DatabaseSource.class, connector, settings);
    }

    /** Opens a source that must have a capability that only a live database has. */
    static <S extends Source> S openAs(Class<S> capability, Optional<SourceConnector> connector, Settings settings) {
        if (connector.isPresent()) {
            Source source = connector.get().open(ConnectorContext.of(settings.notices(), settings.clock()));
            if (capability.isInstance(source)) {
                return capability.cast(source);
            }
            source.close();
        }
        throw ErrorCode.BAD_ARGUMENT.error("this needs a database as its source, such as postgres://user@host:port/db");
    }
}
