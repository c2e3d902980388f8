package dev.lockstep.debezium.mysql.internal.log;

/** Something in a transaction that may change a table. */
public sealed interface LogEntry permits LoggedRows, LoggedStatement, LogEntry.Gap, LogEntry.Prepared {
    /** Changes to any table may be missing here. */
    record Gap(String cause) implements LogEntry {}

    /** The transaction's rows are not committed, and a later one will say whether they count. */
    record Prepared() implements LogEntry {}
}
