package dev.lockstep.postgres.source.internal;

import dev.lockstep.debezium.engine.internal.PassedProperties;
import dev.lockstep.debezium.engine.internal.StopSignal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Catalog;
import dev.lockstep.postgres.client.internal.Address;
import dev.lockstep.spi.internal.source.DatabaseSource;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceSnapshot;
import dev.lockstep.spi.internal.source.SourceTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Follows a PostgreSQL 14+ database through a replication slot, exactly once. */
public final class PostgresSource implements DatabaseSource {
    private final Address address;
    private final PassedProperties passed;
    private final Consumer<String> notices;
    private final Pace pace;
    private final StopSignal stop = new StopSignal();
    private volatile CompletableFuture<Void> lastRun = CompletableFuture.completedFuture(null);

    PostgresSource(Address address, Map<String, String> debezium, Consumer<String> notices, Pace pace) {
        this.passed = DebeziumSettings.checked(debezium, address);
        this.address = address;
        this.notices = notices;
        this.pace = pace;
    }

    /**
     * A source that has not connected yet.
     *
     * @param url {@code postgres://user@host:port/database}. The password comes from PGPASSWORD or the pgpass file.
     * @param debezium properties for the connector. Those that would break a promise are refused.
     * @param notices takes sentences for the user, on the thread that calls {@link #run} or {@link #snapshot}
     */
    public static PostgresSource of(String url, Map<String, String> debezium, Consumer<String> notices) {
        return new PostgresSource(addressOf(url), debezium, notices, Pace.DEFAULT);
    }

    static Address addressOf(String url) {
        Address address = Address.parse(url, Publication.PARAMETER);
        // Debezium puts the name into its SQL as it is.
        if (!Publication.given(address).orElse("own").matches("[\\w.-]+")) {
            throw ErrorCode.BAD_ARGUMENT.error("a publication's name may have only ASCII letters, digits, _, - and .");
        }
        return address;
    }

    @Override
    public Optional<Catalog> catalog() {
        return Optional.of(new PostgresCatalog(address));
    }

    /**
     * Holds some tables still at one position, for a comparison with a store. A marker follows it in the log, so a
     * running store passes that position at once.
     */
    @Override
    public SourceSnapshot snapshot(List<SourceTable> tables) {
        return HeldSnapshot.take(address, tables, stop, notices);
    }

    @Override
    public void run(Ingest ingest, boolean untilIdle) {
        CompletableFuture<Void> thisRun = new CompletableFuture<>();
        lastRun = thisRun;
        try {
            new Capture(new Run(address, passed, ingest, untilIdle, pace, stop, notices)).run();
        } finally {
            thisRun.complete(null);
        }
    }

    @Override
    public void requireOriginOf(String position) {
        try (Session session = Session.open(address)) {
            Position.parse(position).requireDatabaseOf(Position.current(session));
        }
    }

    @Override
    public OptionalLong bytesHeldFor(UUID storeId) {
        try (Session session = Session.open(address)) {
            return new Attachment(session, storeId).heldBytes();
        }
    }

    /** Removes a store's slot and publication, where they exist, and describes each thing that it removed. */
    @Override
    public List<String> detach(UUID storeId) {
        try (Session session = Session.open(address)) {
            return new Attachment(session, storeId).remove();
        }
    }

    @Override
    public void stop() {
        stop.request();
    }

    /** Stops a run, and waits until it has let go of its threads and connections. */
    @Override
    public void close() {
        stop();
        lastRun.join();
    }
}
