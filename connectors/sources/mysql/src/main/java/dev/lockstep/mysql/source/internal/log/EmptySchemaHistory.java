package dev.lockstep.mysql.source.internal.log;

import io.debezium.relational.history.AbstractSchemaHistory;
import io.debezium.relational.history.HistoryRecord;
import java.util.function.Consumer;

/** Debezium starts only with a schema history. The real one is in the store, where it commits with the position. */
public final class EmptySchemaHistory extends AbstractSchemaHistory {
    @Override
    protected void storeRecord(HistoryRecord record) {}

    @Override
    protected void recoverRecords(Consumer<HistoryRecord> records) {}

    @Override
    public boolean exists() {
        return true;
    }

    @Override
    public boolean storageExists() {
        return true;
    }
}
