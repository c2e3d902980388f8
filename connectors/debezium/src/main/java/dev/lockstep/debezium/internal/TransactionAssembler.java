package dev.lockstep.debezium.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.error.ErrorClass;
import dev.lockstep.format.internal.error.ErrorCode;
import dev.lockstep.format.internal.error.Fact;
import dev.lockstep.format.internal.error.LockstepException;
import dev.lockstep.format.internal.source.Ingest;
import dev.lockstep.format.internal.source.SourceTable;
import dev.lockstep.format.internal.type.RelationName;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Passes Debezium's records to the store as whole transactions, each once and with the position at which it ends. */
final class TransactionAssembler {
    private final Ingest ingest;
    private final Map<RelationName, Integer> tableIndexes = new HashMap<>();
    private final Map<Integer, RecordDecoder> decoders = new HashMap<>();
    private Position position;
    private @Nullable String transaction;
    /** Only END tells a repeated transaction from a new one, so a change that does not fit is judged there. */
    private @Nullable LockstepException contradiction;

    /** The tables' names are the database's own. */
    TransactionAssembler(Ingest ingest, Map<RelationName, SourceTable> tables, Position position) {
        this.ingest = ingest;
        this.position = position;
        tables.forEach((name, table) -> {
            tableIndexes.put(name, table.number());
            decoders.put(table.number(), new RecordDecoder(table.relation()));
        });
    }

    static boolean endsTransaction(SourceRecord record) {
        return isBoundary(record) && "END".equals(((Struct) record.value()).getString("status"));
    }

    private static boolean isBoundary(SourceRecord record) {
        return record.valueSchema().field("status") != null;
    }

    Position position() {
        return position;
    }

    void accept(SourceRecord record) {
        Struct value = (Struct) record.value();
        if (endsTransaction(record)) {
            end(record.sourceOffset());
        } else if (isBoundary(record)) {
            begin(value.getString("id"));
        } else if (value.schema().field("after") != null) {
            change(value);
        }
    }

    /** The id is the xid and an LSN, and only the xid names the transaction. */
    private void begin(String id) {
        if (transaction != null) {
            ingest.discard();
        }
        transaction = id.substring(0, id.indexOf(':'));
        contradiction = null;
    }

    private void end(Map<String, ?> offset) {
        String ended = openTransaction();
        transaction = null;
        long lsn = (Long) requireNonNull(offset.get("lsn_commit"));
        if (!position.isBefore(lsn)) {
            ingest.discard();
            return;
        }
        if (contradiction != null) {
            throw contradiction.with(Fact.TRANSACTION, ended);
        }
        Instant time = Instant.EPOCH.plus((Long) requireNonNull(offset.get("ts_usec")), ChronoUnit.MICROS);
        ingest.commit(ended, time, position.at(lsn).text());
        position = position.at(lsn);
    }

    private void change(Struct event) {
        int table = tableOf(event.getStruct("source"), openTransaction());
        try {
            if (contradiction == null) {
                apply(table, event);
            }
        } catch (LockstepException e) {
            if (e.code().errorClass() != ErrorClass.BAD_DATA) {
                throw e;
            }
            contradiction = e;
        }
    }

    private void apply(int table, Struct event) {
        RecordDecoder decoder = requireNonNull(decoders.get(table));
        Struct before = event.getStruct("before");
        Struct after = event.getStruct("after");
        String operation = event.getString("op");
        switch (operation) {
            case "c" -> ingest.insert(table, decoder.decode(after));
            case "u" -> ingest.update(table, before == null ? null : decoder.decode(before), decoder.decode(after));
            case "d" -> ingest.delete(table, decoder.decode(before));
            case "t" -> ingest.truncate(table);
            default -> throw ErrorCode.INTERNAL.error("Debezium streamed the operation " + operation);
        }
    }

    private int tableOf(Struct source, String xid) {
        RelationName name = new RelationName(source.getString("schema"), source.getString("table"));
        Integer index = tableIndexes.get(name);
        if (index == null) {
            throw ErrorCode.TABLE_NOT_CAPTURED
                    .error("transaction " + xid
                            + " changes a published table under a name that the store does not know")
                    .with(Fact.TABLE, name);
        }
        return index;
    }

    private String openTransaction() {
        if (transaction == null) {
            throw ErrorCode.EVENT_OUT_OF_ORDER.error("Debezium sent part of a transaction without its BEGIN");
        }
        return transaction;
    }
}
