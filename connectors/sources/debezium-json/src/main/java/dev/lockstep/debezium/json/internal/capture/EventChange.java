package dev.lockstep.debezium.json.internal.capture;

import static java.util.Objects.requireNonNull;

import dev.lockstep.spi.internal.source.EncodedBatch;
import dev.lockstep.spi.internal.source.TypedTable;
import org.jspecify.annotations.Nullable;

/** An event, decoded to the store's rows. An insert has no old row, a delete no new one, and a truncate neither. */
@SuppressWarnings("ArrayRecordComponent") // Rows are never modified, and changes are not compared.
public record EventChange(TypedTable table, Action action, byte @Nullable [] before, byte @Nullable [] after) {
    public enum Action {
        INSERT,
        /** Without an old row, the key stays. */
        UPDATE,
        DELETE,
        /** An update or a delete whose old row must agree with the stored one. */
        EXCHANGE,
        TRUNCATE
    }

    public static EventChange truncate(TypedTable table) {
        return new EventChange(table, Action.TRUNCATE, null, null);
    }

    void addTo(EncodedBatch batch) {
        switch (action) {
            case INSERT -> batch.insertRow(table, requireNonNull(after));
            case UPDATE -> batch.updateRow(table, before, requireNonNull(after));
            case DELETE -> batch.deleteRow(table, requireNonNull(before));
            case EXCHANGE -> batch.exchangeRow(table, requireNonNull(before), after);
            case TRUNCATE -> batch.truncate(table);
        }
    }
}
