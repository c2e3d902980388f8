package dev.lockstep.core.internal.query;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.catalog.StateOwners;
import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.core.internal.view.Backfill;
import dev.lockstep.core.internal.view.InputRows;
import dev.lockstep.core.query.QueryBudget;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.KeySpans;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.transaction.internal.Storage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A query's rows, in the order of its ORDER BY and then of its columns. They are all computed, and found within the budget,
 * before the first is given. It owns the query's working state.
 */
public final class ComputedRows implements AutoCloseable {
    private static final int STEP_ROWS = 4096;
    private static final StateOwners OWNERS = new StateOwners(1);

    private final Closer closer;
    private final PinnedQuery pinned;
    private final Path folder;
    private final QueryMeter meter;
    private final Map<Relation, KeySpans> keysToRead;
    private final OptionalLong enoughRows;
    private final Backfill backfill;
    private final Changes rows;
    private final RowReader cells = new RowReader();
    private byte[] row = {};
    private long copiesLeft;

    static ComputedRows compute(PinnedQuery query, QueryBudget budget, Path scratch, Runnable check) {
        Closer closer = new Closer();
        try {
            return new ComputedRows(query, budget, scratch, check, closer);
        } catch (RuntimeException | Error e) {
            closer.closeAfter(e);
            throw e;
        }
    }

    private ComputedRows(PinnedQuery pinned, QueryBudget budget, Path scratch, Runnable check, Closer closer) {
        Query query = pinned.planned().query();
        Path own = Disk.attempt(scratch, () -> Files.createTempDirectory(scratch, "lockstep-query"));
        closer.add(() -> Disk.delete(own));
        Storage state = new Storage(own, budget.memoryBytes(), Runnable::run, 0);
        closer.add(state::close);
        this.closer = closer;
        this.pinned = pinned;
        this.folder = state.scratch();
        this.meter = new QueryMeter(budget, own, check);
        this.keysToRead = KeyPushdown.in(query.plan());
        this.enoughRows = LeadingRows.enoughFor(query.plan());
        this.backfill = new Backfill(query, orderOf(query), state, OWNERS, 0, this::input, Backfill.Place.START);
        closer.add(backfill::close);
        backfill.watch(meter::check);
        backfill.lookUpWith((unused, table, key) -> lookUp(table, key));
        while (!meter.computing(() -> backfill.load(STEP_ROWS))) {
            meter.check();
        }
        meter.requireRows(rowCount());
        meter.requireBytes(resultBytes());
        meter.checkAll();
        this.rows = backfill.result();
    }

    private static UnaryOperator<byte[]> orderOf(Query query) {
        RowKeys columns = new RowKeys(query.schema());
        List<Type> types = query.schema().types();
        return query.order().keys().isEmpty()
                ? columns::of
                : row -> new ByteSink()
                        .putRaw(query.order().keyOf(row, types))
                        .putRaw(columns.of(row))
                        .take();
    }

    private InputRows input(Relation relation, byte[] place) {
        Changes source = pinned.rows(relation, requireNonNull(keysToRead.get(relation)), folder);
        return InputRows.ofView(
                new Changes() {
                    @Override
                    public @Nullable Change next() {
                        Change change =
                                enoughRows.isPresent() && rowCount() >= enoughRows.getAsLong() ? null : source.next();
                        if (change != null) {
                            meter.countRow();
                        }
                        return change;
                    }

                    @Override
                    public void close() {
                        source.close();
                    }
                },
                place);
    }

    /** Reads the row of one key for a user's operator. */
    private byte @Nullable [] lookUp(Relation table, byte[] key) {
        meter.countRow();
        KeySpans.Span onlyThatKey = new KeySpans.Span(key, Arrays.copyOf(key, key.length + 1));
        try (Changes found = pinned.rows(table, KeySpans.of(List.of(onlyThatKey)), folder)) {
            Change row = found.next();
            return row == null ? null : row.after();
        }
    }

    private long resultBytes() {
        long bytes = 0;
        Changes all = backfill.result();
        for (Change change = all.next(); change != null; change = all.next()) {
            bytes += withoutSortKeys(change).length * change.copies();
            meter.check();
        }
        return bytes;
    }

    /** A row of the result, without the trailing cells that only ORDER BY needed. */
    private byte[] withoutSortKeys(Change change) {
        byte[] whole = requireNonNull(change.after());
        cells.wrap(whole).seek(schema().columns().size() - 1);
        return cells.cellEnd() == whole.length ? whole : Arrays.copyOf(whole, cells.cellEnd());
    }

    public Schema schema() {
        return pinned.planned().schema();
    }

    public long rowCount() {
        return backfill.place().resultRows();
    }

    /** How many rows of tables and views it took. */
    public long rowsRead() {
        return meter.rowsRead();
    }

    /** The next row, or null after the last. */
    public byte @Nullable [] next() {
        if (copiesLeft == 0) {
            Change change = rows.next();
            if (change == null) {
                return null;
            }
            row = withoutSortKeys(change);
            copiesLeft = change.copies();
        }
        copiesLeft--;
        return row;
    }

    @Override
    public void close() {
        closer.close();
    }
}
