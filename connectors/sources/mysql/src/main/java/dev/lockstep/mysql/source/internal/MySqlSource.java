package dev.lockstep.mysql.source.internal;

import dev.lockstep.debezium.engine.internal.PassedProperties;
import dev.lockstep.debezium.engine.internal.StopSignal;
import dev.lockstep.format.internal.type.Catalog;
import dev.lockstep.mysql.source.internal.log.DebeziumSettings;
import dev.lockstep.mysql.source.internal.server.Address;
import dev.lockstep.mysql.source.internal.server.Position;
import dev.lockstep.mysql.source.internal.server.ServerRequirements;
import dev.lockstep.mysql.source.internal.server.Session;
import dev.lockstep.spi.internal.source.DatabaseSource;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceSnapshot;
import dev.lockstep.spi.internal.source.SourceTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Follows MySQL 8.0+ or MariaDB 10.5+ through its binary log, exactly once. It creates nothing on the server. */
public final class MySqlSource implements DatabaseSource {
    private final Address address;
    private final PassedProperties passed;
    private final Consumer<String> notices;
    private final StopSignal stop = new StopSignal();
    private volatile CompletableFuture<Void> lastRun = CompletableFuture.completedFuture(null);

    private MySqlSource(Address address, Map<String, String> debezium, Consumer<String> notices) {
        this.address = address;
        this.passed = DebeziumSettings.checked(debezium, address);
        this.notices = notices;
    }

    /**
     * A source that has not connected yet.
     *
     * @param debezium properties for the connector. Those that would break a promise are refused.
     * @param notices takes sentences for the user, on the thread that calls {@link #run}
     */
    public static MySqlSource of(String url, Map<String, String> debezium, Consumer<String> notices) {
        return new MySqlSource(Address.parse(url), debezium, notices);
    }

    @Override
    public Optional<Catalog> catalog() {
        return Optional.of(new MySqlCatalog(address));
    }

    @Override
    public void run(Ingest ingest, boolean untilIdle) {
        CompletableFuture<Void> thisRun = new CompletableFuture<>();
        lastRun = thisRun;
        try (ServerWatch watch = new ServerWatch(address, ingest.monitor())) {
            new Capture(new Run(address, passed, ingest, untilIdle, stop, notices), watch).run();
        } finally {
            thisRun.complete(null);
        }
    }

    @Override
    public SourceSnapshot snapshot(List<SourceTable> tables) {
        try (Session session = Session.open(address)) {
            ServerRequirements.check(session);
        }
        return HeldSnapshot.take(address, tables, stop, Run.newOutage(true, notices));
    }

    @Override
    public void requireOriginOf(String position) {
        try (Session session = Session.open(address)) {
            Position.parse(position).requireServer(Position.serverOf(session));
        }
    }

    /** A store owns nothing on the server. */
    @Override
    public List<String> detach(UUID storeId) {
        return List.of();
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
