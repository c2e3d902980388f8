package dev.lockstep.debezium.json.internal;

/**
 * Where and when a transaction happened, by its first event. The BEGIN and END of Debezium 1.x have no LSN and no time.
 *
 * @param previousCommit the LSN at which the commit before its own ended. 0 in a binlog, and for the first of a stream
 */
record Landmark(long previousCommit, long micros) {}
