package dev.lockstep.postgres.source.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.debezium.engine.internal.EmbeddedDebezium;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.postgres.client.internal.Address;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Passes Debezium's records on as whole transactions, each once and with the position at which it ends. */
final class TransactionAssembler {
    private final List<TransactionSink> sinks;
    private Position position;
    private @Nullable String transaction;

    TransactionAssembler(Position position, List<TransactionSink> sinks) {
        this.position = position;
        this.sinks = sinks;
    }

    /** Starts a Debezium whose records an assembler can take. */
    static EmbeddedDebezium stream(Address address, Properties settings) {
        return EmbeddedDebezium.start(
                settings, TransactionAssembler::endsTransaction, failure -> Failures.of(address, failure));
    }

    private static boolean endsTransaction(SourceRecord record) {
        return isBoundary(record) && "END".equals(((Struct) record.value()).getString("status"));
    }

    private static boolean isBoundary(SourceRecord record) {
        return record.valueSchema().field("status") != null;
    }

    Position position() {
        return position;
    }

    boolean isBetweenTransactions() {
        return transaction == null;
    }

    void accept(SourceRecord record) {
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
    void discard() {
        transaction = null;
        sinks.forEach(TransactionSink::discard);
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
        for (TransactionSink sink : sinks) {
            sink.change(event);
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
        Position end = position.afterCommit(lsn, micros);
        for (TransactionSink sink : sinks) {
            sink.commit(ended, time, end);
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
