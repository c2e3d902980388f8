package dev.lockstep.postgres.sink.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.type.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Takes a table through a revision with new columns without loading it again. That is possible if its columns only widen, since
 * a row that the delta leaves out prints the same as before. The table has an enum as text, so new labels alter nothing.
 *
 * <p>Rows are removed first, while the old key's index finds them. What is left is unique under the new key too.
 */
final class TableAlteration {
    /** The cause of a failure that lies with the user's objects or readers, and not with a row. */
    private static final class Blocked extends Exception {
        private static final long serialVersionUID = 1;

        Blocked(LockstepException refusal) {
            super(refusal);
        }
    }

    private final SinkSession session;
    private final String table;
    private final VerifiedDelta delta;
    private final ColumnChanges columns;
    private final List<String> done = new ArrayList<>();

    TableAlteration(SinkSession session, String table, VerifiedDelta delta) {
        this.session = session;
        this.table = table;
        this.delta = delta;
        this.columns = new ColumnChanges(session, table, delta.columns().schema());
    }

    /** Whether the same revision may be taken later, so that the view need not be loaded again. */
    static boolean isOnlyBlocked(LockstepException failure) {
        return failure.getCause() instanceof Blocked;
    }

    boolean isPossible() {
        return columns.onlyWidens();
    }

    /** Says false if a row that it should change is not there. */
    boolean apply() {
        Schema before = delta.columnsBefore().schema();
        ViewTable old =
                new ViewTable(session, table, new TableShape(before).storedAs(ColumnChanges.typesOf(session, table)));
        if (!write(old, change -> change.after() == null)) {
            return false;
        }
        ViewTable altered = new ViewTable(session, table, columns.shape(), before);
        unlessBlocked(() -> {
                    done.addAll(columns.widen());
                    return altered.dropOtherIndex();
                })
                .ifPresent(session::update);
        return write(altered, change -> change.after() != null && !isMadeByWidening(change));
    }

    /** A greater scale changes every number of a column, and ALTER TABLE has then done all that an UPDATE would. */
    private boolean isMadeByWidening(Change change) {
        byte[] carried = change.before() == null
                ? null
                : delta.columnChange().orElseThrow().carry(change.before());
        return carried != null && Arrays.equals(columns.widened(carried), change.after());
    }

    /** The actions of its ALTER TABLE, if it needed one. */
    List<String> done() {
        return done;
    }

    private <T> T unlessBlocked(Supplier<T> alteration) {
        try {
            return alteration.get();
        } catch (LockstepException e) {
            if (e.code() == ErrorCode.SINK_UNAVAILABLE && !PostgresSinkErrors.isInUse(e)) {
                throw e;
            }
            String reason =
                    (e.code() == ErrorCode.SINK_VIEW_FAILED ? e : PostgresSinkErrors.viewFailure(e)).plainMessage();
            throw ErrorCode.SINK_VIEW_FAILED.error(
                    table + " cannot take the view's new columns yet: " + reason, new Blocked(e));
        }
    }

    private boolean write(ViewTable rows, Predicate<Change> isWanted) {
        List<Change> batch = new ArrayList<>();
        long bytes = 0;
        Changes changes = delta.buffer().read();
        for (Change change = changes.next(); change != null; change = changes.next()) {
            if (isWanted.test(change)) {
                batch.add(change);
                bytes += NetChanges.bytesOf(change);
            }
            if (bytes > NetChanges.MAX_BYTES) {
                if (!rows.apply(NetChanges.Batch.of(batch))) {
                    return false;
                }
                batch.clear();
                bytes = 0;
            }
        }
        return rows.apply(NetChanges.Batch.of(batch));
    }
}
