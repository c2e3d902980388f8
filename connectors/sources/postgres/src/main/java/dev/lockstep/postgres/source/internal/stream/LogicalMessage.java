package dev.lockstep.postgres.source.internal.stream;

/** What a call of {@code pg_logical_emit_message} wrote to the log. Any role may call that, with any prefix. */
@SuppressWarnings("ArrayRecordComponent") // The content may be binary, and messages are never compared.
public record LogicalMessage(long xid, long lsn, boolean isTransactional, String prefix, byte[] content) {
    static LogicalMessage read(MessageReader in, long xid) {
        boolean isTransactional = (in.getChar() & 1) == 1;
        return new LogicalMessage(xid, in.getLong(), isTransactional, in.getString(), in.getBytes(in.getInt()));
    }
}
