package dev.lockstep.format.error;

import static dev.lockstep.format.error.ErrorClass.BAD_DATA;
import static dev.lockstep.format.error.ErrorClass.BUG;
import static dev.lockstep.format.error.ErrorClass.REFUSED;
import static dev.lockstep.format.error.ErrorClass.UNAVAILABLE;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Every error that Lockstep reports. The names are stable, and docs/reference/errors.md is generated from this table.
 */
public enum ErrorCode {
    INTERNAL(BUG, "Lockstep broke one of its own rules.", "Report it, with the stack trace.", "view"),
    REPLAY_DIVERGED(
            BUG,
            "Recomputing a published revision gave another result.",
            "Keep the store as it is and report it.",
            "view revision"),

    BAD_ARGUMENT(REFUSED, "An argument is missing or makes no sense.", "Run the command with --help.", ""),
    FILE_UNREADABLE(
            REFUSED,
            "A flow, an event file, a configuration file, a plugin, the tokens or a TLS file cannot be read.",
            "Check its path, permissions and contents.",
            "file line remedy"),
    CONFIG_INVALID(
            REFUSED,
            "The configuration file has an unknown key or a bad value, or is not valid YAML.",
            "Correct that line. The keys are the options that `lockstep run --help` lists, without their dashes.",
            "file line"),
    SQL_SYNTAX(REFUSED, "The flow is not valid SQL.", "Correct the statement.", "file line position"),
    SQL_UNSUPPORTED(
            REFUSED,
            "The flow uses SQL that Lockstep cannot maintain.",
            "Rewrite it with what docs/reference/sql.md lists. A Java function of your own needs its jar in --plugin.",
            "file line position view table column limit need"),
    SQL_UNKNOWN_NAME(
            REFUSED,
            "The flow names a table, column, type or function that does not exist.",
            "Correct the name, with --replace if the view exists, or retire it. Tables come from a database given as --source, or else from the flow's CREATE TABLEs.",
            "file line position view table column"),
    SQL_AMBIGUOUS_NAME(
            REFUSED,
            "A name could mean more than one thing.",
            "Qualify it, or give each thing a name of its own.",
            "file line position view table column"),
    SQL_TYPE_MISMATCH(
            REFUSED,
            "An operator, function or cast does not take these types.",
            "Add a cast.",
            "file line position view"),
    SQL_INVALID(
            REFUSED,
            "PostgreSQL would reject this statement too.",
            "Correct the statement.",
            "file line position view table column"),
    VIEW_CHANGED(
            REFUSED,
            "The store holds other SQL under this view's name.",
            "Pass --replace to rebuild the view with the new SQL, or give it a new name.",
            "view"),
    TABLE_CHANGED(
            REFUSED,
            "A table's definition differs from the one that the store captured.",
            "Give --source, so that the table is captured again. A changed CREATE TABLE also needs --replace.",
            "table view column"),
    TABLE_NOT_CAPTURED(
            REFUSED,
            "A view or a query needs a table or a column that the store does not hold.",
            "For a view, give --source, so that it is captured. For a query, declare it in the flow with CREATE TABLE.",
            "table column view"),
    VIEW_UNKNOWN(REFUSED, "The store has no view of this name.", "Run `lockstep status` to list the views.", "view"),
    VIEW_RETIRED(REFUSED, "The view has been retired.", "`lockstep activate` starts a new one of this name.", "view"),
    VIEW_RESET(
            REFUSED,
            "The view has been rebuilt, and its new history does not continue the old one.",
            "Drop what you have read of it, and read it again from the start.",
            "view"),
    VIEW_IN_USE(
            REFUSED,
            "Another view or a pin depends on this view.",
            "Retire the other view or remove the pin, then try again.",
            "view"),
    VIEW_FAILED(
            REFUSED,
            "A failed view cannot be paused, resumed or built on.",
            "Mend the cause that `lockstep status` shows, then run `lockstep rebuild`.",
            "view"),
    REVISION_UNKNOWN(REFUSED, "The view has no such revision.", "Ask for one up to the limit.", "view revision limit"),
    REVISION_GONE(
            REFUSED,
            "Retention has collected this revision.",
            "Start from the oldest revision left. A pin or a longer --retain keeps more.",
            "view revision oldest"),
    VERSION_UNKNOWN(
            REFUSED,
            "The store, or a view that the query reads, has not reached this version.",
            "Ask for one up to the limit.",
            "view limit"),
    VERSION_GONE(
            REFUSED,
            "A table or view that the query reads is not kept at this version.",
            "Ask for one from the oldest on. A pin keeps the tables from its revision on, and a longer --retain keeps more of the views.",
            "view table oldest"),
    VERSION_SKIPPED(
            REFUSED,
            "A repair revision stands for this version or time, at which the view's right rows are not known.",
            "Read the repair revision once it is published, or the revision before it.",
            "view revision"),
    QUERY_TOO_LARGE(
            REFUSED,
            "A query's result, its working state or a listing is past a budget.",
            "Narrow the query, or raise the option that the message names.",
            "limit need"),
    QUERY_TIMED_OUT(
            REFUSED,
            "A query took longer than it may.",
            "Narrow the query, make it a view, or raise --query-time.",
            "limit need"),
    TICKET_UNKNOWN(
            REFUSED,
            "A Flight ticket serves one stream, of the principal that it was given to, and only within its lease.",
            "Run the query again, and redeem or renew its ticket in time.",
            ""),
    LEASE_EXPIRED(
            REFUSED,
            "A Flight client took too long over a result.",
            "Run the query again and read it sooner, or raise the option that the message names.",
            "limit"),
    FOLDER_NOT_EMPTY(REFUSED, "A backup or a restore would overwrite files.", "Give a new or empty folder.", "file"),
    STORE_IS_BACKUP(
            REFUSED,
            "A backup can be read, but not written.",
            "Run `lockstep restore` into a new folder, and use that.",
            "file"),
    STORE_MISSING(
            REFUSED,
            "The folder is not a Lockstep store.",
            "Check the folder. `lockstep run` makes a store in a new or empty folder.",
            "file"),
    STORE_FORMAT_NEWER(REFUSED, "A later release of Lockstep wrote this file.", "Upgrade Lockstep.", "file limit need"),
    SOURCE_MISMATCH(
            REFUSED,
            "The source is not the one that this store has followed.",
            "Give the original source. To start over from this one, run `lockstep rebuild --all --source`.",
            "source file line"),
    SOURCE_SETUP(
            REFUSED,
            "The database is not set up for change capture.",
            "Apply the remedy if one is given, or else see docs/guides/postgresql.md or docs/guides/mysql.md. Then run again.",
            "source table column remedy"),
    SOURCE_LOGIN_REFUSED(
            REFUSED,
            "The database refused the user, the password or the database name, or a certificate failed its check.",
            "Check the URL, and give the password in PGPASSWORD or ~/.pgpass, or for MySQL in MYSQL_PWD or ~/.my.cnf.",
            "source"),
    VIEW_MAY_DIFFER(
            REFUSED,
            "The view could give other rows than the source does for the same query.",
            "Remove the cause, or accept it by putting the remedy before the view in the flow.",
            "view table column remedy"),
    FUNCTION_MISSING(
            REFUSED,
            "A view calls a Java function that is not registered as the store recorded it.",
            "Give its jar with --plugin, or register it on the EngineBuilder, and the view goes on where it stopped. If the function now has other columns or tables, rebuild the view.",
            "view"),
    COLLATION_UNAVAILABLE(
            REFUSED,
            "A view's rows depend on a collation that this machine lacks, or in which it disagrees with the source.",
            "Install the source's locale here, or write COLLATE with another collation in the view.",
            "file line position view table column remedy"),
    ADDRESS_UNPROTECTED(
            REFUSED,
            "A server would be open to other machines without tokens and TLS.",
            "Give --tokens, --tls-cert and --tls-key, or listen on localhost. On a network that you trust, --insecure opts out.",
            ""),
    TOKEN_REFUSED(
            REFUSED,
            "The server needs a token, and got none that it knows.",
            "Send `Authorization: Bearer TOKEN`, with one that `lockstep token list` still shows.",
            ""),
    ACCESS_DENIED(
            REFUSED,
            "The caller may not, or may no longer, read this.",
            "Ask for the rights to all tables behind it, which `lockstep token grant` gives.",
            ""),
    ORIGIN_REFUSED(
            REFUSED,
            "A request names another host than the server's, or comes from another site's page.",
            "If it is meant to be answered, give `run` that name with --http-host, or that site with --http-origin.",
            ""),
    REPLICA_IDENTITY_MISSING(
            REFUSED,
            "Publishing this table would make the application's UPDATEs and DELETEs fail.",
            "Apply the remedy, then run again.",
            "table remedy"),
    REJECTED(
            REFUSED,
            "An interceptor threw, which rejects the transaction.",
            "Nothing of it is stored. An attached source stops before it, and sends it again when it is next attached.",
            "source transaction table"),
    ROW_MAPPING_FAILED(
            REFUSED,
            "A row cannot be given as the Java type that a program asked for.",
            "Ask for a type that holds every value of the column, or convert the value in the view's SQL.",
            "column"),
    SINK_REFUSED(
            REFUSED,
            "A sink's destination refuses the login, lacks a right, or holds something that is not this store's.",
            "Mend what the message names, or give another destination. Then run again.",
            "sink view column remedy"),
    DELTA_TOPIC_REFUSED(
            REFUSED,
            "A view's Kafka topics refuse the reader, or hold records that this release cannot read.",
            "Mend the client properties or the rights that the message names, or upgrade the consumer library.",
            "view topic"),
    SINK_FENCED(
            REFUSED,
            "Another publisher has taken over the sink's destination.",
            "Run only one engine on a destination.",
            "sink"),
    SLOT_LOST(
            REFUSED,
            "The replication slot was lost again and again before the store could catch up.",
            "Raise max_slot_wal_keep_size, or stop whatever drops the slot, and run again.",
            "source slot"),
    BINLOG_LOST(
            REFUSED,
            "The binary log was purged again and again before the store could catch up.",
            "Raise binlog_expire_logs_seconds, and run again.",
            "source"),

    CONNECTOR_SETUP(
            REFUSED,
            "A Debezium connector, its topics or the access to them is not set up as Lockstep needs.",
            "Apply the remedy if one is given, or else see docs/guides/kafka-source.md. Then run again.",
            "source file remedy"),
    OFFSET_LOST(
            REFUSED,
            "A topic no longer holds the records that the store needs next.",
            "Have Debezium take a new snapshot into new topics, and run `lockstep rebuild --all --source` on them. A longer retention.ms prevents this.",
            "source"),

    EVENT_MALFORMED(
            BAD_DATA,
            "A record is not a valid change event.",
            "Correct or remove it, or let its writer finish it, then run again. Every transaction before it is kept.",
            "file line table column"),
    EVENT_TOO_LARGE(
            BAD_DATA,
            "A record is past one of the limits in docs/reference/debezium-events.md.",
            "Check that the input holds Debezium's JSON. If a real record is too long, raise -Xmx in LOCKSTEP_JAVA_OPTS or leave out its column with column.exclude.list.",
            "file line table column limit"),
    EVENT_OUT_OF_ORDER(
            BAD_DATA,
            "Events do not form whole transactions, one after another.",
            "Supply the missing events in order, then run again. Every transaction before them is kept.",
            "file line transaction table"),
    ROW_UNIDENTIFIED(
            BAD_DATA,
            "An event lacks the values that say which row it changes.",
            "Give the table a primary key or REPLICA IDENTITY FULL, and capture it again.",
            "file line transaction table column"),
    ROW_NOT_FOUND(
            BAD_DATA,
            "An update or delete names a row that the table does not hold.",
            "Give a stream that starts with a full snapshot and has no gaps.",
            "file line transaction table key"),
    ROW_CONTRADICTED(
            BAD_DATA,
            "An event's old row differs from the row that the table holds, so a change is missing or repeated.",
            "Give a stream without gaps or repeats. If ALTER TABLE has rewritten the column, leave it out of the CREATE TABLE and pass --replace.",
            "file line transaction table key column"),
    ROW_DUPLICATED(
            BAD_DATA,
            "An event adds a key that the table already holds.",
            "Remove the repeated event, or correct the table's primary key.",
            "file line transaction table key"),
    VALUE_INVALID(
            BAD_DATA,
            "A value is not valid for its type.",
            "Correct the event or the declared type. If a view failed, mend the row and run `lockstep rebuild`, or guard the expression and pass --replace.",
            "file line view revision transaction table key column expression"),
    VALUE_OUT_OF_RANGE(
            BAD_DATA,
            "A value does not fit its type.",
            "Use a wider type. If a view failed, mend the row and run `lockstep rebuild`, or correct the SQL and pass --replace.",
            "file line view revision transaction table key column expression"),
    VALUE_UNAVAILABLE(
            BAD_DATA,
            "A view reads a value that the source left out or sent in an unknown form.",
            "Leave the column out of the view, or capture the table again with `lockstep rebuild --source`.",
            "view revision transaction table key column"),
    DIVISION_BY_ZERO(
            BAD_DATA,
            "A committed state makes a view divide by zero.",
            "Mend the row and run `lockstep rebuild`, or guard the divisor with NULLIF and pass --replace.",
            "view revision transaction table key expression"),
    FUNCTION_FAILED(
            BAD_DATA,
            "A Java function threw an exception on a committed state, or broke its contract.",
            "Mend the rows or the function, and run `lockstep rebuild`.",
            "view revision transaction table key expression"),
    TOO_MANY_ROWS(
            BAD_DATA,
            "A committed state gives several rows to a subquery that stands for one value.",
            "Mend the rows and run `lockstep rebuild`, or give the subquery an aggregate or a LIMIT and pass --replace.",
            "view revision transaction table key expression"),
    DUPLICATE_VIEW_KEY(
            BAD_DATA,
            "A committed state gives a view two rows with the key that was declared for it.",
            "Mend the rows and run `lockstep rebuild`, or declare another key and pass --replace.",
            "view revision transaction table key"),
    RECURSION_LIMIT(
            BAD_DATA,
            "A committed state makes a recursive query go on for more rounds than it may.",
            "Look for a cycle in the rows. Break it and run `lockstep rebuild`, or use UNION or a depth limit and pass --replace.",
            "view revision transaction table key limit"),
    BUDGET_EXCEEDED(
            BAD_DATA,
            "A view has more rows than --max-rows, or lags by more than --max-lag.",
            "Raise the limit or narrow the view, then run `lockstep rebuild`.",
            "view revision transaction limit need"),
    SCHEMA_CHANGED(
            BAD_DATA,
            "The source has changed a column or a table that a view reads.",
            "Run `lockstep rebuild VIEW --source`. If the SQL must change too, pass it with --replace.",
            "view revision transaction table column"),
    PARENT_FAILED(
            BAD_DATA,
            "A view reads another view, which has failed.",
            "Run `lockstep status` for the first failure. Rebuilding that view rebuilds this one too.",
            "view revision transaction"),
    STORE_DAMAGED(
            BAD_DATA,
            "A file of the store fails its checks.",
            "After a power cut, `lockstep run` repairs revision files. Otherwise rebuild the view if one is named, or restore a backup.",
            "file view revision"),
    SINK_VIEW_FAILED(
            BAD_DATA,
            "A sink's destination cannot take a row or a column of one view. The sink goes on with the others.",
            "Mend the row, the view or the destination as the message says. The sink tries again by itself.",
            "sink view revision key column remedy"),
    DELTA_TOPIC_INCOMPLETE(
            BAD_DATA,
            "The records in a view's Kafka topic do not add up to its manifest.",
            "Stop the sink, delete the view's topic and its manifest topic, and run again. Keep retention from deleting records.",
            "view revision topic"),
    VIEW_DIFFERS(
            BAD_DATA,
            "Computing a view from the stored tables gives other rows than those published.",
            "Keep a backup and report it. `lockstep rebuild` replaces the view.",
            "view revision"),
    SOURCE_DIFFERS(
            BAD_DATA,
            "A stored table differs from the source's.",
            "Run `lockstep rebuild VIEW --source` on a view that reads it.",
            "table key"),

    TABLE_NOT_COMPARED(
            BAD_DATA,
            "A stored table could not be compared with the source's.",
            "Let its repair or its copy end, or run `lockstep rebuild VIEW --source` on a failed view that reads it. Then verify again.",
            "table"),

    SOURCE_UNAVAILABLE(
            UNAVAILABLE,
            "The source cannot be reached, or stopped answering.",
            "Check that it is up, then run again. Nothing is lost.",
            "source"),
    SOURCE_FAILED(
            UNAVAILABLE,
            "A source's own code threw an exception that it does not wait out.",
            "Mend what the message reports, then run again. The source goes on after its last durable commit.",
            "source"),
    SINK_FAILED(
            UNAVAILABLE,
            "A sink's own code threw an exception.",
            "Mend what the message reports, then run again. The sink goes on from its last commit.",
            "sink view"),
    SINK_UNAVAILABLE(
            UNAVAILABLE,
            "A sink's destination cannot be reached, or stopped answering.",
            "Check that it is up. The sink goes on from where it was, and nothing is lost.",
            "sink"),
    SLOT_BUSY(
            UNAVAILABLE,
            "Another connection is reading the store's replication slot.",
            "Stop that reader, then run again.",
            "source slot"),
    ADDRESS_UNAVAILABLE(
            UNAVAILABLE,
            "A server cannot listen on its address.",
            "Choose a free port on one of this machine's addresses, or stop what holds it.",
            ""),
    SERVER_BUSY(
            UNAVAILABLE,
            "A server is starting, or is already doing as much as it may.",
            "Try again in a moment.",
            "limit"),
    STORE_LOCKED(
            UNAVAILABLE,
            "Another engine is writing to this store.",
            "Stop it first. Every command but `run` works while it runs.",
            "file"),
    ENGINE_STOPPED(
            UNAVAILABLE,
            "The engine stopped before the command had finished.",
            "Give the command again. What it had begun is kept.",
            "file"),
    QUERY_CANCELLED(UNAVAILABLE, "A query was called off before its end.", "Run it again.", ""),
    DISK_FULL(UNAVAILABLE, "The disk is full.", "Make room, then run again. Nothing is lost.", "file"),
    STORAGE_FAILED(
            UNAVAILABLE,
            "The file system refused a read or a write.",
            "Check the disk and the permissions, then run again. Nothing is lost.",
            "file"),
    INTERRUPTED(
            UNAVAILABLE,
            "The calling thread was interrupted.",
            "Call again on a thread that is not interrupted. Nothing is lost.",
            ""),
    MEMORY_EXHAUSTED(
            UNAVAILABLE,
            "The Java heap is full.",
            "Lower --memory, or raise -Xmx in LOCKSTEP_JAVA_OPTS. Nothing is lost.",
            "limit"),
    COLUMNS_CHANGED(
            UNAVAILABLE,
            "The view has new column types, and an Arrow stream cannot change its schema.",
            "Subscribe again after the last revision that you have.",
            "view revision"),
    VIEW_NOT_READY(
            UNAVAILABLE,
            "The view has not published revision 0 yet.",
            "Let `lockstep run` finish the snapshot, or wait with `deltas --follow`.",
            "view");

    private final ErrorClass errorClass;
    private final String meaning;
    private final String nextAction;
    private final String factLabels;

    ErrorCode(ErrorClass errorClass, String meaning, String nextAction, String factLabels) {
        this.errorClass = errorClass;
        this.meaning = meaning;
        this.nextAction = nextAction;
        this.factLabels = factLabels;
    }

    public ErrorClass errorClass() {
        return errorClass;
    }

    public String meaning() {
        return meaning;
    }

    public String nextAction() {
        return nextAction;
    }

    /** The facts that an error of this code gives, where they are known. */
    public List<Fact> facts() {
        return Pattern.compile(" ")
                .splitAsStream(factLabels)
                .filter(label -> !label.isEmpty())
                .map(label -> Fact.valueOf(label.toUpperCase(Locale.ROOT)))
                .toList();
    }

    public LockstepException error(String message) {
        return new LockstepException(this, message, null);
    }

    public LockstepException error(String message, Throwable cause) {
        return new LockstepException(this, message, cause);
    }
}
