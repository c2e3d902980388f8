package dev.lockstep.jdbc.internal;

import dev.lockstep.format.internal.sink.Sink;
import dev.lockstep.format.internal.sink.SinkFactory;
import java.util.UUID;
import java.util.function.Consumer;

/** A schema of a database, as one publisher sees it over all its connections. */
public final class Destination implements SinkFactory {
    private final Address address;
    private final UUID publisher = UUID.randomUUID();
    private volatile long lastEpoch = Claim.NEVER;

    public Destination(String url) {
        address = Address.parse(url);
    }

    @Override
    public String name() {
        return address.toString();
    }

    @Override
    public boolean keepsHistory() {
        return false;
    }

    @Override
    public Sink open(UUID storeId, Consumer<String> notices) {
        Session session = Session.open(address);
        try {
            Claim claim = Claim.take(session, storeId, publisher, lastEpoch);
            lastEpoch = claim.epoch();
            return new TableSink(session, claim, notices);
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }
}
