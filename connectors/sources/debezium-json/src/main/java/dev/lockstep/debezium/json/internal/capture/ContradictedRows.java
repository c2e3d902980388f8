package dev.lockstep.debezium.json.internal.capture;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.EncodedBatch;
import dev.lockstep.spi.source.ChangeBatch;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceTable;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Handles a change that the store refuses because it contradicts the stored rows. Where the source can change rows with no
 * event, as a MySQL cascade or an ALTER TABLE does, only the affected column or table is given up, and the run goes on.
 */
public final class ContradictedRows {
    private static final Set<ErrorCode> OF_ROWS =
            Set.of(ErrorCode.ROW_NOT_FOUND, ErrorCode.ROW_DUPLICATED, ErrorCode.ROW_CONTRADICTED);

    /** What to do when the store refuses a change because its table has other rows than the event expects. */
    enum Policy {
        FAIL,
        /** Report a column in which the old row differs as changed, and go on. Fail on a missing or repeated row. */
        GIVE_UP_COLUMN,
        /** The same for a column, and report the table as lost on a missing or repeated row. */
        GIVE_UP_COLUMN_OR_TABLE
    }

    private ContradictedRows() {}

    public static boolean isContradiction(LockstepException error) {
        return OF_ROWS.contains(error.code());
    }

    /**
     * Writes a whole batch, going on after each refusal that the policy covers.
     *
     * @param locator is given each error of the store first, to add the place of the refused change
     */
    static void write(EncodedBatch batch, Policy policy, SourceContext context, Consumer<LockstepException> locator) {
        Set<Report> reported = null;
        while (true) {
            try {
                context.writer().write(batch);
                return;
            } catch (LockstepException e) {
                locator.accept(e);
                reported = reported == null ? new HashSet<>() : reported;
                SourceTable table =
                        batch.refused().flatMap(ChangeBatch.Refused::table).orElse(null);
                if (table == null || policy == Policy.FAIL || !isContradiction(e)) {
                    throw e;
                }
                // The store ignores what has been reported, so a second refusal for it must not lead to a second try.
                String column =
                        e.code() == ErrorCode.ROW_CONTRADICTED ? e.facts().get(Fact.COLUMN) : null;
                if (column != null && reported.add(new Report(table.number(), column))) {
                    context.reporter()
                            .columnsChanged(
                                    table,
                                    Set.of(column),
                                    "changed with no event, as by a foreign key's cascade: at "
                                            + e.facts().get(Fact.KEY) + ", " + e.plainMessage());
                } else if (policy == Policy.GIVE_UP_COLUMN_OR_TABLE && reported.add(new Report(table.number(), null))) {
                    context.reporter().lost(table, e);
                } else {
                    throw e;
                }
            }
        }
    }

    /** A column that has been given up, or with none the whole table. */
    private record Report(int table, @Nullable String column) {}
}
