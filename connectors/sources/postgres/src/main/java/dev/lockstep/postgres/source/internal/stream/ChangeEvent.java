package dev.lockstep.postgres.source.internal.stream;

import dev.lockstep.database.internal.TableChange.Operation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.postgres.source.internal.row.SentColumn;
import dev.lockstep.postgres.source.internal.row.SentRow;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A change to one table or partition. Its rows stay in the server's message until a decoder asks for them. */
public final class ChangeEvent {
    private static final char OLD_KEY = 'K';
    private static final char OLD_ROW = 'O';
    private static final char NEW_ROW = 'N';

    private final SentRelation relation;
    private final Operation operation;
    private final long transaction;
    private final byte[] message;
    /** The offset of the first row in the message. */
    private final int rows;

    ChangeEvent(SentRelation relation, Operation operation, long transaction, byte[] message, int rows) {
        this.relation = relation;
        this.operation = operation;
        this.transaction = transaction;
        this.message = message;
        this.rows = rows;
    }

    /** The same object for as long as the server describes the table in the same way. */
    public SentRelation relation() {
        return relation;
    }

    /** The table's OID. */
    public long table() {
        return relation.oid();
    }

    /** What the table was called at that point of the log. */
    public RelationName name() {
        return relation.name();
    }

    public List<SentColumn> columns() {
        return relation.columns();
    }

    public Operation operation() {
        return operation;
    }

    /** The low 32 bits of the xid. */
    public long transaction() {
        return transaction;
    }

    /** An update has an old row only if that differs in its key, has a large key value, or is identified by all columns. */
    boolean hasOldRow() {
        return operation == Operation.DELETE
                || (operation == Operation.UPDATE && new MessageReader(message, rows).getChar() != NEW_ROW);
    }

    /** Fills in the rows that the event has. */
    void readRows(@Nullable SentRow before, @Nullable SentRow after) {
        MessageReader in = new MessageReader(message, rows);
        if (before != null) {
            char kind = in.getChar();
            if (kind != OLD_KEY && kind != OLD_ROW) {
                throw MessageReader.unknown("old row", kind);
            }
            readRow(in, before);
        }
        if (after != null) {
            char kind = in.getChar();
            if (kind != NEW_ROW) {
                throw MessageReader.unknown("new row", kind);
            }
            readRow(in, after);
            if (before != null) {
                after.fillUnchangedFrom(before);
            }
        }
        in.requireEnd();
    }

    private void readRow(MessageReader in, SentRow row) {
        int count = in.getShort();
        if (count != columns().size()) {
            throw MessageReader.malformed("a row of " + name() + " has " + count + " values for "
                    + columns().size() + " columns");
        }
        for (int i = 0; i < count; i++) {
            char kind = in.getChar();
            switch (kind) {
                case 't' -> row.setText(i, message, in.skip(in.getInt()), in.offset());
                case 'n' -> row.setNull(i);
                case 'u' -> row.setUnchanged(i);
                default -> throw MessageReader.unknown("kind of value", kind);
            }
        }
    }
}
