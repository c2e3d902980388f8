package dev.lockstep.postgres.sink.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.spi.sink.Sink;
import dev.lockstep.spi.sink.SinkConnector;
import dev.lockstep.spi.sink.SinkContext;
import java.util.UUID;

/** The destination of one PostgreSQL sink: a schema in a database. It holds what must outlast a single connection. */
final class PostgresSinkConnector implements SinkConnector {
    static final String SCHEMA_PARAMETER = "schema";
    private static final String DEFAULT_SCHEMA = "lockstep";

    private final PostgresAddress address;
    private final String schema;
    private final UUID publisher = UUID.randomUUID();
    private volatile long lastEpoch = FencingToken.NEVER;

    PostgresSinkConnector(PostgresAddress address) {
        this.address = address;
        schema = address.parameters().getOrDefault(SCHEMA_PARAMETER, DEFAULT_SCHEMA);
        if (!Identifiers.fits(schema)) {
            throw ErrorCode.BAD_ARGUMENT.error("the name of the sink's schema is longer than PostgreSQL's 63 bytes");
        }
    }

    @Override
    public String name() {
        return address + (schema.equals(DEFAULT_SCHEMA) ? "" : "?schema=" + schema);
    }

    @Override
    public Sink open(SinkContext context) {
        SinkSession session = ObservedSocketFactory.watching(
                socket -> context.onAbort(() -> ObservedSocketFactory.shut(socket)),
                () -> SinkSession.open(address, schema));
        try {
            FencingToken token = FencingToken.take(session, context.storeId(), publisher, lastEpoch);
            lastEpoch = token.epoch();
            return new TableSink(session, token, context.notices());
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }
}
