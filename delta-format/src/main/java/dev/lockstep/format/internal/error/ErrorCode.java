package dev.lockstep.format.internal.error;

import static dev.lockstep.format.internal.error.ErrorClass.BAD_DATA;
import static dev.lockstep.format.internal.error.ErrorClass.BUG;
import static dev.lockstep.format.internal.error.ErrorClass.REFUSED;
import static dev.lockstep.format.internal.error.ErrorClass.UNAVAILABLE;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Every error that Lockstep reports. The names are stable, and docs/errors.md is generated from this table. */
public enum ErrorCode {
    INTERNAL(BUG, "Lockstep broke one of its own rules.", "Report it, with the stack trace.", "view"),
    REPLAY_DIVERGED(
            BUG,
            "Recomputing a published revision gave another result.",
            "Keep the store as it is and report it.",
            "view revision"),

    BAD_ARGUMENT(REFUSED, "An argument is missing or makes no sense.", "Run the command with --help.", ""),
    FILE_UNREADABLE(REFUSED, "A flow or an event file cannot be read.", "Check its path and permissions.", "file"),
    SQL_SYNTAX(REFUSED, "The flow is not valid SQL.", "Correct the statement.", "file line position"),
    SQL_UNSUPPORTED(
            REFUSED,
            "The flow uses SQL that Lockstep cannot maintain.",
            "Rewrite it with what docs/sql.md lists.",
            "file line position view table column limit need"),
    SQL_UNKNOWN_NAME(
            REFUSED,
            "The flow names a table, column, type or function that does not exist.",
            "Correct the name. Tables come from a database given as --source, or else from the flow's CREATE TABLEs.",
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
            "Give the changed view a new name, or use a new store.",
            "view"),
    TABLE_CHANGED(
            REFUSED,
            "A table's definition differs from the one that the store captured.",
            "Go by the captured definition, or use a new store.",
            "table view"),
    TABLE_NOT_CAPTURED(
            REFUSED,
            "The flow needs a table that the store's snapshot did not cover.",
            "Run this flow in a new store.",
            "table view"),
    VIEW_UNKNOWN(REFUSED, "The store has no view of this name.", "Run `lockstep status` to list the views.", "view"),
    REVISION_UNKNOWN(REFUSED, "The view has no such revision.", "Ask for one up to the limit.", "view revision limit"),
    STORE_MISSING(
            REFUSED,
            "The folder is not a Lockstep store.",
            "Check --store. `lockstep run` makes a store in a new or empty folder.",
            "file"),
    STORE_FORMAT_NEWER(REFUSED, "A later release of Lockstep wrote this file.", "Upgrade Lockstep.", "file limit need"),
    SOURCE_MISMATCH(
            REFUSED,
            "The source is not the one that this store has followed.",
            "Give the original source, or use a new store.",
            "source file line"),
    SOURCE_SETUP(
            REFUSED,
            "The database is not set up for change capture.",
            "Apply the remedy if one is given, or else see docs/postgresql.md. Then run again.",
            "source table column remedy"),
    SOURCE_LOGIN_REFUSED(
            REFUSED,
            "The database refused the user, the password or the database name.",
            "Check the URL, and give the password in PGPASSWORD or ~/.pgpass.",
            "source"),
    REPLICA_IDENTITY_MISSING(
            REFUSED,
            "Publishing this table would make the application's UPDATEs and DELETEs fail.",
            "Apply the remedy, then run again.",
            "table remedy"),
    SLOT_LOST(
            REFUSED,
            "The replication slot no longer holds the changes that the store needs next.",
            "Start again in a new store. `lockstep detach` removes anything that this one has left.",
            "source slot"),

    EVENT_MALFORMED(
            BAD_DATA,
            "A record is not a Debezium change event.",
            "Correct or remove it, or let its writer finish it, then run again. Every transaction before it is kept.",
            "file line table column"),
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
    ROW_DUPLICATED(
            BAD_DATA,
            "An event adds a key that the table already holds.",
            "Remove the repeated event, or correct the table's primary key.",
            "file line transaction table key"),
    VALUE_INVALID(
            BAD_DATA,
            "A value is not valid for its type.",
            "Correct the event or the declared type. If a view failed, guard its expression and run it under a new name.",
            "file line view revision transaction table column expression"),
    VALUE_OUT_OF_RANGE(
            BAD_DATA,
            "A value does not fit its type.",
            "Use a wider type. If a view failed, run the corrected one under a new name.",
            "file line view revision transaction table column expression"),
    VALUE_UNAVAILABLE(
            BAD_DATA,
            "A view reads a value that the source left out or sent in an unknown form.",
            "Leave the column out of the view, or capture the table again in a new store.",
            "view revision transaction table key column"),
    DIVISION_BY_ZERO(
            BAD_DATA,
            "A committed state makes a view divide by zero.",
            "Guard the divisor with NULLIF or CASE, and run the view under a new name.",
            "view revision transaction expression"),
    PARENT_FAILED(
            BAD_DATA,
            "A view reads another view, which has failed.",
            "Run `lockstep status` for the first failure.",
            "view revision transaction"),
    STORE_DAMAGED(
            BAD_DATA,
            "A file of the store fails its checks.",
            "After a power cut, `lockstep run` repairs revision files. Otherwise restore a copy, or start a new store.",
            "file view revision"),

    SOURCE_UNAVAILABLE(
            UNAVAILABLE,
            "The source cannot be reached, or stopped answering.",
            "Check that it is up, then run again. Nothing is lost.",
            "source"),
    SLOT_BUSY(
            UNAVAILABLE,
            "Another connection is reading the store's replication slot.",
            "Stop that reader, then run again.",
            "source slot"),
    STORE_LOCKED(
            UNAVAILABLE,
            "Another engine is writing to this store.",
            "Stop it first. Reading commands work while it runs.",
            "file"),
    STORAGE_FAILED(
            UNAVAILABLE,
            "The file system refused a read or a write.",
            "Check free space and permissions, then run again. Nothing is lost.",
            "file"),
    MEMORY_EXHAUSTED(
            UNAVAILABLE,
            "The Java heap is full.",
            "Lower --memory, or raise -Xmx in LOCKSTEP_JAVA_OPTS. Nothing is lost.",
            "limit"),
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
