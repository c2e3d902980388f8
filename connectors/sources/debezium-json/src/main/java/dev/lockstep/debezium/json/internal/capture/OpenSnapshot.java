package dev.lockstep.debezium.json.internal.capture;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.Tag;
import dev.lockstep.spi.source.TableReporter;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot that is being written to the store.
 *
 * <p>In a table without a key, a row is found by all its cells. If a snapshot row has a missing or undecodable cell, a later
 * event that has a value there would not find the row, and would stop the run. Such a column is therefore reported as changed,
 * which makes the store ignore it. No view is lost by that, since one that reads such a cell fails anyway.
 */
public final class OpenSnapshot {
    private final BatchingWriter out;
    private final Map<Integer, Gaps> keyless = new LinkedHashMap<>();

    public OpenSnapshot(BatchingWriter out, List<TableDecoder> tables) {
        this.out = out;
        for (TableDecoder table : tables) {
            if (table.schema().key().isEmpty()) {
                keyless.put(table.number(), new Gaps(table));
            }
        }
        out.writer().beginSnapshot(tables.stream().map(TableDecoder::source).toList());
    }

    public void add(EventChange change) {
        Gaps gaps = keyless.get(change.table().number());
        if (gaps != null) {
            gaps.count(change);
        }
        try {
            out.add(change, ContradictedRows.Policy.GIVE_UP_COLUMN);
        } catch (LockstepException e) {
            throw gaps == null ? e : gaps.explain(e);
        }
    }

    public void commit(Instant time, String position) {
        keyless.values().forEach(gaps -> gaps.report(out.reporter()));
        out.writer().commitSnapshot(time, position);
    }

    /** How many rows of a table have a missing or undecodable cell, for each column. */
    private static final class Gaps {
        private final TableDecoder table;
        private final long[] rows;
        private final RowReader cells = new RowReader();

        Gaps(TableDecoder table) {
            this.table = table;
            this.rows = new long[table.schema().columns().size()];
        }

        void count(EventChange change) {
            if (change.action() == EventChange.Action.TRUNCATE) {
                Arrays.fill(rows, 0);
            }
            count(change.before(), -1);
            count(change.after(), 1);
        }

        private void count(byte @Nullable [] row, int weight) {
            if (row == null) {
                return;
            }
            cells.wrap(row);
            for (int column = 0; column < rows.length; column++) {
                Tag tag = cells.next();
                if (tag == Tag.MISSING || tag == Tag.UNDECODABLE) {
                    rows[column] += weight;
                }
            }
        }

        private Set<String> columns() {
            Set<String> columns = new LinkedHashSet<>();
            for (int column = 0; column < rows.length; column++) {
                if (rows[column] != 0) {
                    columns.add(table.schema().names().get(column));
                }
            }
            return columns;
        }

        LockstepException explain(LockstepException error) {
            String names = String.join(", ", columns());
            if (error.code() != ErrorCode.ROW_NOT_FOUND || names.isEmpty()) {
                return error;
            }
            return ErrorCode.ROW_UNIDENTIFIED
                    .error(
                            "the table has no key, and only some of its events have " + names
                                    + " as declared, so this one finds no row; declare a key, or leave that out",
                            error)
                    .with(Fact.COLUMN, names);
        }

        void report(TableReporter reporter) {
            Set<String> columns = columns();
            if (!columns.isEmpty()) {
                String definition = table.definition() + ", with rows that lack " + String.join(", ", columns);
                reporter.columnsChanged(table.source(), columns, definition);
            }
        }
    }
}
