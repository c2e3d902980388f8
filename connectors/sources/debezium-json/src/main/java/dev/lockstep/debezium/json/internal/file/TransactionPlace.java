package dev.lockstep.debezium.json.internal.file;

/**
 * The place in the log and the time of a transaction, taken from its first event. The BEGIN and END of Debezium 1.x have
 * neither.
 *
 * @param previousCommit the LSN at which the commit before it ended. It is 0 in a binlog, and for the first transaction of a
 *     stream.
 */
record TransactionPlace(long previousCommit, long micros) {}
