package dev.lockstep.debezium.json.internal.event;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import org.jspecify.annotations.Nullable;

/** The errors about a connector's stream that files, topics and the adapter share. */
public final class StreamErrors {
    private StreamErrors() {}

    /** Other connectors name their transactions in other ways. An event that names no connector is taken as it is. */
    static void requireKnownConnector(String connector) {
        if (!connector.isEmpty()
                && !connector.equals("postgresql")
                && !connector.equals("mysql")
                && !connector.equals("mariadb")) {
            throw ErrorCode.CONNECTOR_SETUP.error(
                    "the event is from the connector " + connector
                            + ", and only the transactions of Debezium's PostgreSQL, MySQL and MariaDB connectors can be put together");
        }
    }

    /** @param otherwise the end of the message, which names any second remedy */
    public static LockstepException noTransactionMetadata(String otherwise) {
        return ErrorCode.CONNECTOR_SETUP
                .error("the event has no transaction metadata, so its transaction cannot be put together" + otherwise)
                .with(Fact.REMEDY, "provide.transaction.metadata=true");
    }

    public static LockstepException straySnapshotRow(RecordHeader row) {
        return ErrorCode.EVENT_OUT_OF_ORDER
                .error("a snapshot row comes that is not part of the first snapshot as it was read. A second snapshot"
                        + " does not line up with the changes around it, so start over with a new slot and rebuild")
                .with(Fact.TABLE, row.table());
    }

    public static LockstepException brokenTransaction(@Nullable String transaction, String flaw) {
        return ErrorCode.EVENT_OUT_OF_ORDER
                .error("transaction " + transaction + " " + flaw)
                .with(Fact.TRANSACTION, transaction);
    }
}
