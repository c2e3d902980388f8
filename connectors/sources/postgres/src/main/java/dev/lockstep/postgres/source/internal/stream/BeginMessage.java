package dev.lockstep.postgres.source.internal.stream;

/**
 * The first message of a transaction. The server sends it only once the transaction has committed.
 *
 * @param commitMicros when it committed, since the year 2000 by the server's clock
 */
record BeginMessage(long commitMicros, int xid) {
    static BeginMessage read(MessageReader in) {
        // The LSN of the commit record.
        in.skip(Long.BYTES);
        BeginMessage begin = new BeginMessage(in.getLong(), in.getInt());
        in.requireEnd();
        return begin;
    }
}
