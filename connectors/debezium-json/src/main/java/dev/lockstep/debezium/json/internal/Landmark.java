package dev.lockstep.debezium.json.internal;

/**
 * Where and when a PostgreSQL transaction happened, by its first event. Debezium 1.x says neither in BEGIN and END.
 *
 * @param previousCommit the LSN at which the commit before its own ended, or 0 for the first of a stream
 */
record Landmark(long previousCommit, long micros) {}
