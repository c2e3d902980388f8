package dev.lockstep.postgres.source.internal.stream;

/**
 * The first message of a transaction. The server sends it only once the transaction has committed.
 *
 * @param commitLsn where its commit record starts
 * @param commitMicros when it committed, since the year 2000 by the server's clock
 */
record BeginMessage(long commitLsn, long commitMicros, int xid) {
    static BeginMessage read(MessageReader in) {
        BeginMessage begin = new BeginMessage(in.getLong(), in.getLong(), in.getInt());
        in.requireEnd();
        return begin;
    }
}
