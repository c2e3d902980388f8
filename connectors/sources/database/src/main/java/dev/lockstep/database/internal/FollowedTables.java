package dev.lockstep.database.internal;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.EncodedBatch;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.ChangeBatch;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Passes the changes of the followed tables to the store, and skips those of any other. A subclass decodes its database's
 * events.
 *
 * <p>A change that does not fit its table fails that table alone. It is judged only at the commit, since the transaction may
 * yet be rolled back or turn out to be a repeat. The store then gets none of the transaction, the table is {@linkplain #settle
 * settled}, most often by a repair, and the other tables get the transaction from a new stream.
 */
public abstract class FollowedTables<E> implements TransactionListener<E> {
    protected final FollowContext context;
    /** Changes of the open transaction that the store does not have yet. */
    private final EncodedBatch batch;

    private @Nullable List<TypedTable> tables;

    // The open transaction, by table number.
    private final BitSet changed = new BitSet();
    private final Map<Integer, Failure> failures = new TreeMap<>();
    private boolean isOpen;

    private record Failure(TypedTable table, LockstepException cause) {}

    protected FollowedTables(FollowContext context) {
        this.context = context;
        batch = EncodedBatch.from(context.writer());
    }

    /** Takes the followed tables, whenever they or their origins have changed. */
    protected abstract void follow(List<TypedTable> followed);

    /** Decodes an event for each table that it concerns, within {@link #attempt}. */
    protected abstract void decode(E event);

    /** Whether an error fails one table, and not the whole attempt to read the log. */
    protected boolean isTableFailure(LockstepException error) {
        return TableFailures.isMismatch(error);
    }

    /**
     * Has the store repair or give up a table that failed in a transaction, or removes the cause.
     *
     * @return whether the table may still be followed, so that the transaction must be read again for it
     */
    protected abstract boolean settle(TypedTable table, LockstepException failure, String transaction);

    /** Whether a transaction that changes no followed table moves the store's position too. */
    protected abstract boolean storesEveryPosition();

    /** Calls {@link #follow} if the store's tables have changed. Each transaction starts with this. */
    protected final void refresh() {
        List<TypedTable> followed = context.followed();
        if (!followed.equals(tables)) {
            follow(followed);
        }
        // The store gives the same list while nothing changes, so the comparison mostly ends at its identity.
        tables = List.copyOf(followed);
    }

    /** Runs a step for a table, unless that has already failed in the open transaction. */
    protected final void attempt(TypedTable table, Runnable step) {
        if (hasFailed(table)) {
            return;
        }
        try {
            step.run();
        } catch (LockstepException e) {
            if (!isTableFailure(e)) {
                throw e;
            }
            // If the store refuses an earlier change of the table, that is the cause to report.
            writeBatch();
            failures.putIfAbsent(table.number(), new Failure(table, e));
        }
    }

    protected final void write(TypedTable table, TableChange change) {
        changed.set(table.number());
        if (failures.isEmpty()) {
            change.addTo(batch, table);
            if (batch.isFull()) {
                writeBatch();
            }
        }
    }

    /** Reports columns that the log shows as changed from here on. Tells whether the table has not failed before. */
    protected final boolean report(TypedTable table, ChangedColumns columns) {
        writeBatch();
        if (hasFailed(table)) {
            return false;
        }
        columns.reportTo(context.reporter(), table);
        return true;
    }

    /** Runs a step of the open transaction for each followed table, within {@link #attempt}. */
    protected final void attemptForEach(Consumer<TypedTable> step) {
        open();
        context.followed().forEach(table -> attempt(table, () -> step.accept(table)));
    }

    private void open() {
        if (!isOpen) {
            isOpen = true;
            refresh();
        }
    }

    private boolean hasFailed(TypedTable table) {
        return !failures.isEmpty() && failures.containsKey(table.number());
    }

    private void writeBatch() {
        if (batch.isEmpty()) {
            return;
        }
        try {
            context.writer().write(batch);
        } catch (LockstepException e) {
            Optional<TypedTable> table =
                    batch.refused().flatMap(ChangeBatch.Refused::table).map(TypedTable::of);
            if (table.isEmpty() || !isTableFailure(e)) {
                throw e;
            }
            failures.put(table.get().number(), new Failure(table.get(), e));
            batch.clear();
        }
    }

    @Override
    public final void accept(E event) {
        open();
        decode(event);
    }

    @Override
    public void commit(String transaction, Instant time, LogPosition end) {
        if (failures.isEmpty() && (!changed.isEmpty() || storesEveryPosition())) {
            // If the store refuses a change, it does not get to the commit either.
            batch.commit(transaction, time, end.text());
        }
        writeBatch();
        if (!failures.isEmpty()) {
            settleFailures(transaction);
        }
        endTransaction();
    }

    private void settleFailures(String transaction) {
        List<Failure> failed = List.copyOf(failures.values());
        boolean mustReadAgain = changed.stream().anyMatch(table -> !failures.containsKey(table));
        discard();
        for (Failure failure : failed) {
            mustReadAgain |= settle(failure.table, failure.cause, transaction);
        }
        if (mustReadAgain) {
            throw new StreamRestart();
        }
    }

    @Override
    public void discard() {
        if (!failures.isEmpty()) {
            // A decoder may count on a report that was dropped, so the next transaction gets new ones.
            tables = null;
        }
        batch.clear();
        endTransaction();
        context.writer().discard();
    }

    private void endTransaction() {
        isOpen = false;
        changed.clear();
        failures.clear();
    }
}
