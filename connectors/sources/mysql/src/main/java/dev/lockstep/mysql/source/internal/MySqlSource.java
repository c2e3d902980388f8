package dev.lockstep.mysql.source.internal;

import dev.lockstep.database.internal.DatabaseFollower;
import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.HeldSnapshot;
import dev.lockstep.database.internal.LiveDatabaseSource;
import dev.lockstep.database.internal.Outage;
import dev.lockstep.debezium.engine.internal.PassedProperties;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.mysql.source.internal.log.BinlogConnectorSettings;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.MySqlAddress;
import dev.lockstep.mysql.source.internal.server.MySqlHosts;
import dev.lockstep.mysql.source.internal.server.MySqlServerRequirements;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import dev.lockstep.mysql.source.internal.table.MySqlSnapshot;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.Notices;
import dev.lockstep.spi.internal.source.SourceSnapshot;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.SourceContext;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Follows MySQL 8.0+ or MariaDB 10.5+ through its binary log, exactly once. It creates nothing on the server. */
public final class MySqlSource extends LiveDatabaseSource {
    private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(10);
    private static final Duration OUTAGE_LIMIT = Duration.ofSeconds(90);

    private final MySqlHosts hosts;
    private final PassedProperties passed;
    private final Notices notices;

    MySqlSource(MySqlHosts hosts, PassedProperties passed, Notices notices) {
        this.hosts = hosts;
        this.passed = passed;
        this.notices = notices;
    }

    /** A source that has not connected yet, with properties for Debezium. */
    public static MySqlSource of(String url, Map<String, String> debezium, Notices notices) {
        MySqlHosts hosts = MySqlHosts.of(MySqlAddress.URL_FORM.parse(url), ConnectorOptions.none());
        return new MySqlSource(hosts, BinlogConnectorSettings.checked(debezium, hosts.first()), notices);
    }

    @Override
    public Optional<Catalog> catalog() {
        return Optional.of(new MySqlCatalog(hosts));
    }

    @Override
    protected void follow(SourceContext engine, boolean untilIdle) {
        try (ServerMonitor monitor = new ServerMonitor(hosts, engine.monitor())) {
            FollowContext context =
                    new FollowContext(engine, untilIdle, stop, notices, PROGRESS_INTERVAL, OUTAGE_LIMIT);
            new DatabaseFollower<>(new MySqlDatabase(hosts, passed, context, monitor), context).run();
        }
    }

    @Override
    public SourceSnapshot snapshot(List<TypedTable> tables) {
        MySqlAddress address;
        try (MySqlSession session = hosts.open()) {
            MySqlServerRequirements.check(session);
            address = session.address();
        }
        // On a busy MySQL, the snapshot may get its lock only after some tries.
        Outage outage = new Outage(OUTAGE_LIMIT, true, notices);
        return HeldSnapshot.take(
                () -> outage.retry(
                        "Trying again to take a snapshot", stop, () -> MySqlSnapshot.forComparison(address, tables)),
                stop);
    }

    @Override
    public void requireOriginOf(String position) {
        try (MySqlSession session = hosts.open()) {
            LogContinuation continuation =
                    new LogContinuation(hosts, session, BinlogPosition.parse(position), List.of());
            if (!continuation.isOnSameServer()) {
                continuation.requireSameDatabase();
            }
        }
    }

    /** A store owns nothing on the server. */
    @Override
    public List<String> detach(UUID storeId) {
        return List.of();
    }
}
