package dev.lockstep.jdbc;

import dev.lockstep.postgres.sink.internal.Destination;
import dev.lockstep.spi.sink.SinkConnector;

/** Keeps a real table for each view. A reader of it sees whole revisions only, and their position with them. */
public final class PostgresSink {
    private PostgresSink() {}

    /**
     * A sink to {@code postgres://user@host:port/database}, which connects once it is attached. Its tables are in the schema
     * {@code lockstep}, unless the URL has {@code ?schema=NAME}. The password comes from PGPASSWORD or ~/.pgpass.
     * The URL also takes {@code sslmode}, {@code sslrootcert}, {@code sslcert} and {@code sslkey}.
     */
    public static SinkConnector to(String url) {
        return new Destination(url);
    }
}
