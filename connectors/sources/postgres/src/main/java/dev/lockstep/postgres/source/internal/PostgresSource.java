package dev.lockstep.postgres.source.internal;

import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.HeldSnapshot;
import dev.lockstep.database.internal.LiveDatabaseSource;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.postgres.source.internal.setup.PostgresCatalog;
import dev.lockstep.postgres.source.internal.setup.PostgresServerRequirements;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.postgres.source.internal.snapshot.PostgresSnapshot;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.ConnectorUrl;
import dev.lockstep.spi.Notices;
import dev.lockstep.spi.internal.source.SourceSnapshot;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.SourceContext;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;

/** Follows a PostgreSQL 14+ database through a replication slot, exactly once. */
public final class PostgresSource extends LiveDatabaseSource {
    private final PostgresAddress address;
    private final Notices notices;
    private final PostgresTimeouts timeouts;

    PostgresSource(PostgresAddress address, Notices notices, PostgresTimeouts timeouts) {
        this.address = address;
        this.notices = notices;
        this.timeouts = timeouts;
    }

    /** A source that has not connected yet. */
    public static PostgresSource of(String url, Map<String, String> debezium, Notices notices) {
        PostgresAddress address = addressOf(PostgresSourceProvider.URL_FORM.parse(url), ConnectorOptions.none());
        DebeziumProperties.requireHarmless(debezium);
        DebeziumProperties.warnOfIgnored(debezium, notices);
        return new PostgresSource(address, notices, PostgresTimeouts.DEFAULT);
    }

    static PostgresAddress addressOf(ConnectorUrl url, ConnectorOptions options) {
        PostgresAddress address = PostgresAddress.of(url, options);
        // The name is stored, without escapes, in the origin of each table.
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
    public SourceSnapshot snapshot(List<TypedTable> tables) {
        return HeldSnapshot.take(
                () -> PostgresSnapshot.withReader(
                        address,
                        reader -> PostgresSnapshot.besideStream(
                                reader, tables, PostgresServerRequirements::check, stop, notices)),
                stop);
    }

    @Override
    protected void follow(SourceContext engine, boolean untilIdle) {
        new PostgresDatabase(
                        address,
                        timeouts,
                        new FollowContext(engine, untilIdle, stop, notices, timeouts.heartbeat(), timeouts.outage()))
                .follow();
    }

    @Override
    public void requireOriginOf(String position) {
        try (PostgresSession session = PostgresSession.open(address)) {
            WalPosition.parse(position).requireDatabaseOf(WalPosition.current(session));
        }
    }

    @Override
    public OptionalLong bytesHeldFor(UUID storeId) {
        try (PostgresSession session = PostgresSession.open(address)) {
            return new ReplicationSlot(session, storeId).heldBytes();
        }
    }

    /** Removes a store's slot and publication, where they exist, and describes each thing that it removed. */
    @Override
    public List<String> detach(UUID storeId) {
        try (PostgresSession session = PostgresSession.open(address)) {
            return new ReplicationSlot(session, storeId).remove();
        }
    }
}
