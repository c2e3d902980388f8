package dev.lockstep.jdbc.internal;

import dev.lockstep.format.Position;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.format.internal.delivery.ViewManifest;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.sink.Sink;
import dev.lockstep.format.internal.type.Schema;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Writes revisions and their positions in one database transaction. That opens with the first write and waits for nothing
 * of the engine's, so the creation of a replication slot, which waits for it, always gets its turn.
 */
final class TableSink implements Sink {
    private static final long MAX_PENDING_BYTES = 4 << 20;

    /** A view's deltas since the last commit, less those that have been written already. */
    private record Pending(ViewTable table, NetChanges changes, ViewManifest newest) {}

    private final Session session;
    private final Claim claim;
    private final Positions positions;
    private final Consumer<String> notices;
    private final Map<String, Pending> pending = new LinkedHashMap<>();
    private long pendingBytes;

    TableSink(Session session, Claim claim, Consumer<String> notices) {
        this.session = session;
        this.claim = claim;
        this.positions = new Positions(session);
        this.notices = notices;
    }

    @Override
    public Optional<Position> position(String view) {
        Positions.Entry entry = positions.find(view).orElse(null);
        if (entry == null || entry.position().isEmpty()) {
            return Optional.empty();
        }
        requireUnaltered(view, entry);
        String table = positions.tableOf(view);
        if (session.patiently(() -> session.holds("count(*) = ? FROM " + table, entry.rows()))) {
            return entry.position();
        }
        notices.accept("someone has added rows to " + table + " or removed some, so it is loaded again");
        return Optional.empty();
    }

    private void requireUnaltered(String view, Positions.Entry entry) {
        if (entry.isAltered()) {
            throw refusal(
                    view,
                    "someone has changed the columns of " + positions.tableOf(view) + " from (" + entry.columns()
                            + "); undo that, or drop the table");
        }
    }

    @Override
    public void replace(VerifiedRevision revision) {
        ViewManifest manifest = revision.manifest();
        String view = manifest.view();
        pending.remove(view);
        claim.hold();
        try {
            ViewTable table =
                    prepareTable(view, new TableShape(revision.columns().schema()));
            long loaded = session.patiently(() -> table.load(revision.buffer().read()));
            if (loaded != manifest.rows() || !positions.advance(manifest)) {
                throw refusal(view, "a trigger or another session keeps rows out of " + positions.tableOf(view));
            }
        } catch (LockstepException e) {
            throw e.with(Fact.VIEW, view);
        }
    }

    /** Keeps a table that has the right columns, and with it the user's indexes, grants and views. */
    private ViewTable prepareTable(String view, TableShape shape) {
        String name = positions.tableOf(view);
        ViewTable table = new ViewTable(session, name, shape);
        Positions.Entry entry = positions.find(view).orElse(null);
        if (entry != null) {
            requireUnaltered(view, entry);
            if (entry.columns().equals(shape.definition())) {
                return table;
            }
            table.drop();
            notices.accept("view " + view + " has other columns now, so " + name + " is made anew");
        } else if (session.holds("to_regclass(?) IS NOT NULL", name)) {
            throw refusal(
                    view,
                    name + " is there already, and this sink did not make it for this view;"
                            + " rename it, or name another schema with ?schema=NAME");
        }
        table.create();
        positions.adopt(view, shape);
        return table;
    }

    private static LockstepException refusal(String view, String message) {
        return ErrorCode.SINK_REFUSED.error(message).with(Fact.VIEW, view);
    }

    @Override
    public void append(VerifiedDelta delta) {
        String view = delta.manifest().view();
        Schema schema = delta.columns().schema();
        Pending earlier = pending.get(view);
        Pending now = earlier == null
                ? new Pending(
                        new ViewTable(session, positions.tableOf(view), new TableShape(schema)),
                        new NetChanges(schema),
                        delta.manifest())
                : new Pending(earlier.table(), earlier.changes(), delta.manifest());
        pending.put(view, now);
        Changes changes = delta.buffer().read();
        for (Change change = changes.next(); change != null; change = changes.next()) {
            pendingBytes += now.changes().add(change);
            if (pendingBytes > MAX_PENDING_BYTES) {
                pending.values().forEach(this::writeRows);
                pendingBytes = 0;
            }
        }
    }

    private void writeRows(Pending view) {
        claim.hold();
        boolean applied;
        try {
            applied = view.table().apply(view.changes().take());
        } catch (LockstepException e) {
            throw Failures.showsDrift(e)
                    ? reload(view)
                    : e.with(Fact.VIEW, view.newest().view());
        }
        if (!applied) {
            throw reload(view);
        }
    }

    private void writeRowsAndPosition(Pending view) {
        writeRows(view);
        if (!positions.advance(view.newest())) {
            throw reload(view);
        }
    }

    /** Drops the transaction and the view's position. The error leads to a new connection, which is sent the view whole. */
    private LockstepException reload(Pending drifted) {
        String view = drifted.newest().view();
        session.rollback();
        claim.hold();
        positions.distrust(view);
        session.commit();
        return ErrorCode.SINK_UNAVAILABLE
                .error("someone has changed " + positions.tableOf(view) + ", so it is loaded again")
                .with(Fact.VIEW, view);
    }

    @Override
    public void fail(String view, LockstepException cause) {
        settle(view);
        positions.fail(view, cause);
    }

    @Override
    public void retire(String view) {
        settle(view);
        positions.retire(view);
    }

    /** Writes a view's last revisions, ahead of the word that no more will come. */
    private void settle(String view) {
        claim.hold();
        Optional.ofNullable(pending.remove(view)).ifPresent(this::writeRowsAndPosition);
    }

    @Override
    public void commit() {
        claim.hold();
        claim.refuseLoop();
        pending.values().forEach(this::writeRowsAndPosition);
        pending.clear();
        pendingBytes = 0;
        session.commit();
    }

    @Override
    public void close() {
        session.close();
    }
}
