package dev.lockstep.core.internal.audit;

import dev.lockstep.core.internal.catalog.StoredTable;
import dev.lockstep.core.internal.store.AlteredCells;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.Projection;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.transaction.internal.FlowTransaction;
import dev.lockstep.transaction.internal.SourceRows;
import dev.lockstep.transaction.internal.Storage;
import dev.lockstep.transaction.internal.StoredRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Compares a stored table with the source's. Each source row deletes the equal stored row in a transaction that is
 * never committed.
 */
final class TableComparison implements AutoCloseable {
    private static final int ROWS_NAMED = 100;

    private final StoredTable table;
    private final Consumer<String> findings;
    private final FlowTransaction transaction;
    /** The stored rows that the source has not shown yet. */
    private final SourceRows unseen;

    private final UnaryOperator<byte[]> toSlots;
    private final Projection toColumns;
    private final RowKeys keys;
    private final boolean keyed;
    private @Nullable String firstKey;
    private long rows;
    private long differences;

    TableComparison(StoredTable table, Storage storage, long version, Consumer<String> findings) {
        this.table = table;
        this.findings = findings;
        this.transaction = storage.begin(version);
        this.unseen = transaction.source(table.number());
        this.toSlots = table.layout().toSlots();
        this.toColumns = new Projection(table.layout().slots());
        this.keys = new RowKeys(table.layout().schema());
        this.keyed = table.layout().schema().key().isPresent();
        if (!keyed && !table.layout().altered().isEmpty()) {
            AlteredCells.blank(table.layout(), unseen);
        }
    }

    void take(byte[] row) {
        rows++;
        StoredRow stored = unseen.get(keyed ? keys.of(row) : toSlots.apply(row));
        if (stored == null) {
            differs(row, "is only in the source");
            return;
        }
        List<String> columns = differingColumns(row, toColumns.apply(stored.row()));
        if (!columns.isEmpty()) {
            differs(row, "differs in " + String.join(", ", columns));
        }
        if (stored.copies() == 1) {
            unseen.remove(stored.key());
        } else {
            unseen.set(new StoredRow(stored.key(), stored.row(), stored.copies() - 1));
        }
    }

    /** No view reads a column that is omitted or known to have changed. */
    private List<String> differingColumns(byte[] source, byte[] stored) {
        List<String> differing = new ArrayList<>();
        if (!Arrays.equals(source, stored)) {
            RowReader theirs = new RowReader().wrap(source);
            RowReader ours = new RowReader().wrap(stored);
            for (String column : table.layout().schema().names()) {
                theirs.next();
                ours.next();
                if (!table.layout().altered().contains(column)
                        && !table.layout().omitted().contains(column)
                        && !Arrays.equals(
                                source,
                                theirs.cellStart(),
                                theirs.cellEnd(),
                                stored,
                                ours.cellStart(),
                                ours.cellEnd())) {
                    differing.add(column);
                }
            }
        }
        return differing;
    }

    private void differs(byte[] row, String how) {
        if (++differences <= ROWS_NAMED) {
            findings.accept("table " + table.name() + ": " + keys.describe(row) + " " + how);
            firstKey = firstKey == null ? keys.describe(row) : firstKey;
        }
    }

    /** The error, if any row differs. */
    Optional<LockstepException> finish() {
        unseen.all().forEachRemaining(row -> differs(toColumns.apply(row.row()), "is only in the store"));
        if (differences == 0) {
            findings.accept("table " + table.name() + ": equals the source's " + rows + (rows == 1 ? " row" : " rows"));
            return Optional.empty();
        }
        return Optional.of(ErrorCode.SOURCE_DIFFERS
                .error((differences == 1 ? "1 row differs" : differences + " rows differ")
                        + (differences > ROWS_NAMED ? ", and the first " + ROWS_NAMED + " are named" : ""))
                .with(Fact.TABLE, table.name())
                .with(Fact.KEY, firstKey));
    }

    @Override
    public void close() {
        transaction.close();
    }
}
