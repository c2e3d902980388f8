package dev.lockstep.debezium.json.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.Ingest;
import java.util.Set;

/**
 * Limits the cost of an event that contradicts its table, where the source is known to change rows with no event, as a
 * MySQL cascade or an ALTER TABLE does. The engine refuses such an event before it applies any of it.
 */
public final class ContradictedRows {
    private static final Set<ErrorCode> OF_ROWS =
            Set.of(ErrorCode.ROW_NOT_FOUND, ErrorCode.ROW_DUPLICATED, ErrorCode.ROW_CONTRADICTED);

    private ContradictedRows() {}

    public static boolean isContradiction(LockstepException error) {
        return OF_ROWS.contains(error.code());
    }

    /** Gives up each column in which the old row differs, and the table if a row is missing or is there twice. */
    static void passOrLose(Change change, Ingest ingest) {
        try {
            passOrAlter(change, ingest);
        } catch (LockstepException e) {
            if (!isContradiction(e)) {
                throw e;
            }
            ingest.lose(change.table(), e);
        }
    }

    static void passOrAlter(Change change, Ingest ingest) {
        for (String altered = null; ; ) {
            try {
                change.passTo(ingest);
                return;
            } catch (LockstepException e) {
                String column = e.facts().get(Fact.COLUMN);
                if (e.code() != ErrorCode.ROW_CONTRADICTED || column == null || column.equals(altered)) {
                    throw e;
                }
                ingest.alter(
                        change.table(),
                        Set.of(column),
                        "changed with no event, as by a foreign key's cascade: at "
                                + e.facts().get(Fact.KEY) + ", " + e.getMessage());
                altered = column;
            }
        }
    }
}
