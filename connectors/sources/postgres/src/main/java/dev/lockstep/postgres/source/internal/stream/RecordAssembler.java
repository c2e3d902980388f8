package dev.lockstep.postgres.source.internal.stream;

import dev.lockstep.database.internal.TableChange.Operation;
import dev.lockstep.database.internal.TransactionListener;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Passes pgoutput's messages on as whole transactions, each once and with the position at which it ends. */
public final class RecordAssembler {
    private static final long NO_TRANSACTION = -1;

    private final List<TransactionListener<ChangeEvent>> listeners;
    private final Consumer<LogicalMessage> messages;
    /** By OID, as the server last described them. */
    private final Map<Long, SentRelation> relations = new HashMap<>();

    private WalPosition position;
    private long xid = NO_TRANSACTION;

    public RecordAssembler(WalPosition position, List<TransactionListener<ChangeEvent>> listeners) {
        this(position, listeners, message -> {});
    }

    /** @param messages takes the logical messages that belong to a transaction, in their order among its changes */
    public RecordAssembler(
            WalPosition position, List<TransactionListener<ChangeEvent>> listeners, Consumer<LogicalMessage> messages) {
        this.position = position;
        this.listeners = listeners;
        this.messages = messages;
    }

    public WalPosition position() {
        return position;
    }

    public boolean isBetweenTransactions() {
        return xid == NO_TRANSACTION;
    }

    /** Takes the next message of a {@link ReplicationStream}. */
    public void accept(byte[] message) {
        MessageReader in = MessageReader.afterEnvelope(message);
        char kind = in.getChar();
        switch (kind) {
            case MessageReader.BEGIN -> begin(BeginMessage.read(in));
            case MessageReader.INSERT -> change(Operation.INSERT, in.getOid(), message, in.offset());
            case MessageReader.UPDATE -> change(Operation.UPDATE, in.getOid(), message, in.offset());
            case MessageReader.DELETE -> change(Operation.DELETE, in.getOid(), message, in.offset());
            case MessageReader.TRUNCATE -> {
                for (long table : in.getTruncated()) {
                    change(Operation.TRUNCATE, table, message, in.offset());
                }
            }
            case MessageReader.COMMIT -> commit(in);
            case MessageReader.RELATION -> describe(SentRelation.read(in));
            case MessageReader.MESSAGE -> pass(LogicalMessage.read(in, xid));
            case MessageReader.TYPE, MessageReader.ORIGIN -> {
                // A type is known by its OID, and a change that was replicated from another server counts like any
                // other.
            }
            default -> throw MessageReader.unknown("kind of message", kind);
        }
    }

    /** Forgets the open transaction. */
    public void discard() {
        xid = NO_TRANSACTION;
        listeners.forEach(TransactionListener::discard);
    }

    private void begin(BeginMessage begin) {
        if (xid != NO_TRANSACTION) {
            throw ErrorCode.EVENT_OUT_OF_ORDER.error("the server began a transaction within another");
        }
        xid = Integer.toUnsignedLong(begin.xid());
    }

    /** The server repeats a description after an ANALYZE, for one. Keeping the old object keeps comparisons cheap. */
    private void describe(SentRelation sent) {
        relations.merge(sent.oid(), sent, (known, unused) -> known.equals(sent) ? known : sent);
    }

    private void pass(LogicalMessage message) {
        if (message.isTransactional()) {
            requireTransaction();
            messages.accept(message);
        }
    }

    private void change(Operation operation, long table, byte[] message, int rows) {
        requireTransaction();
        SentRelation relation = relations.get(table);
        if (relation == null) {
            throw MessageReader.malformed("a change names the table " + table + ", which no message has described");
        }
        ChangeEvent event = new ChangeEvent(relation, operation, xid, message, rows);
        for (TransactionListener<ChangeEvent> listener : listeners) {
            listener.accept(event);
        }
    }

    private void commit(MessageReader in) {
        requireTransaction();
        // The flags, and the LSN at which the commit record starts.
        in.skip(1 + Long.BYTES);
        long lsn = in.getLong();
        long micros = in.getLong() + ReplicationStream.EPOCH_MICROS;
        in.requireEnd();
        if (!position.isBefore(lsn)) {
            discard();
            return;
        }
        String transaction = Long.toString(xid);
        Instant time = Instant.ofEpochSecond(micros / 1_000_000, micros % 1_000_000 * 1000);
        WalPosition end = position.afterCommit(lsn, micros);
        for (TransactionListener<ChangeEvent> listener : listeners) {
            listener.commit(transaction, time, end);
        }
        xid = NO_TRANSACTION;
        position = end;
    }

    private void requireTransaction() {
        if (xid == NO_TRANSACTION) {
            throw ErrorCode.EVENT_OUT_OF_ORDER.error("the server sent part of a transaction without its BEGIN");
        }
    }
}
