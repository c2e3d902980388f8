package dev.lockstep.postgres.source.internal.stream;

import static java.util.Objects.requireNonNull;

import dev.lockstep.database.internal.TransactionListener;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Passes Debezium's records on as whole transactions, each once and with the position at which it ends. */
public final class RecordAssembler {
    private final List<TransactionListener<ChangeEvent>> listeners;
    private WalPosition position;
    private @Nullable String transaction;

    public RecordAssembler(WalPosition position, List<TransactionListener<ChangeEvent>> listeners) {
        this.position = position;
        this.listeners = listeners;
    }

    static boolean endsTransaction(SourceRecord record) {
        return isBoundary(record) && "END".equals(((Struct) record.value()).getString("status"));
    }

    private static boolean isBoundary(SourceRecord record) {
        return record.valueSchema().field("status") != null;
    }

    public WalPosition position() {
        return position;
    }

    public boolean isBetweenTransactions() {
        return transaction == null;
    }

    public void accept(SourceRecord record) {
        Struct value = (Struct) record.value();
        if (endsTransaction(record)) {
            end(record.sourceOffset());
        } else if (isBoundary(record)) {
            begin(value.getString("id"));
        } else if (value.schema().field("after") != null) {
            change(ChangeEvent.of(value));
        }
    }

    /** Forgets the open transaction. */
    public void discard() {
        transaction = null;
        listeners.forEach(TransactionListener::discard);
    }

    /** The id is the xid and an LSN, and only the xid names the transaction. */
    private void begin(String id) {
        if (transaction != null) {
            discard();
        }
        transaction = id.substring(0, id.indexOf(':'));
    }

    private void change(ChangeEvent event) {
        openTransaction();
        for (TransactionListener<ChangeEvent> listener : listeners) {
            listener.accept(event);
        }
    }

    private void end(Map<String, ?> offset) {
        String ended = openTransaction();
        long lsn = (Long) requireNonNull(offset.get("lsn_commit"));
        if (!position.isBefore(lsn)) {
            discard();
            return;
        }
        long micros = (Long) requireNonNull(offset.get("ts_usec"));
        Instant time = Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
        WalPosition end = position.afterCommit(lsn, micros);
        for (TransactionListener<ChangeEvent> listener : listeners) {
            listener.commit(ended, time, end);
        }
        transaction = null;
        position = end;
    }

    private String openTransaction() {
        if (transaction == null) {
            throw ErrorCode.EVENT_OUT_OF_ORDER.error("Debezium sent part of a transaction without its BEGIN");
        }
        return transaction;
    }
}
