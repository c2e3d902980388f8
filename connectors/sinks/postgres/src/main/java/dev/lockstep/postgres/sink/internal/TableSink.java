package dev.lockstep.postgres.sink.internal;

import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.format.internal.delivery.ViewManifest;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.spi.Notices;
import dev.lockstep.spi.sink.Sink;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.postgresql.util.ServerErrorMessage;

/**
 * Writes revisions and their positions in one database transaction. The transaction opens with the first write and never
 * waits for the engine. Creating a replication slot waits for open transactions, so it could otherwise deadlock with this.
 */
final class TableSink implements Sink {
    /** A view's deltas since the last commit, less those that have been written already. */
    private record Pending(ViewTable table, NetChanges changes, ViewManifest newest) {}

    private final SinkSession session;
    private final FencingToken token;
    private final PositionTable positions;
    private final Notices notices;
    private final Map<String, Pending> pending = new LinkedHashMap<>();
    /** The views that the open transaction has touched, and what it has done to their columns. */
    private final Set<String> written = new LinkedHashSet<>();

    private final List<String> alterations = new ArrayList<>();
    /** The views whose tables this connection has found or made right. */
    private final Set<String> trusted = new HashSet<>();

    /** The types that each view's table has, as far as this connection has needed them. */
    private final Map<String, Map<String, String>> storedTypes = new HashMap<>();

    private long pendingBytes;

    TableSink(SinkSession session, FencingToken token, Notices notices) {
        this.session = session;
        this.token = token;
        this.positions = new PositionTable(session);
        this.notices = notices;
    }

    @Override
    public Optional<Position> position(String view) {
        return forView(
                view,
                () -> positions
                        .find(view)
                        .filter(entry -> isUnchanged(view, entry))
                        .flatMap(PositionTable.Entry::position));
    }

    private boolean isUnchanged(String view, PositionTable.Entry entry) {
        String table = positions.tableOf(view);
        if (entry.isAltered() || (entry.position().isEmpty() && !entry.isEdited())) {
            return false;
        } else if (entry.isEdited()
                || !session.withoutTimeout(() -> session.isTrue("count(*) = ? FROM " + table, entry.rows()))) {
            notices.warn(editedSentence(view));
            return false;
        }
        trusted.add(view);
        return true;
    }

    private String editedSentence(String view) {
        return "someone has changed " + positions.tableOf(view) + ", so it is loaded again";
    }

    private static <T> T forView(String view, Supplier<T> work) {
        try {
            return work.get();
        } catch (LockstepException e) {
            throw PostgresSinkErrors.ofView(view, e);
        }
    }

    /** Writes something of one view in the open transaction. */
    private void write(String view, Runnable work) {
        token.hold();
        written.add(view);
        forView(view, () -> {
            work.run();
            return true;
        });
    }

    @Override
    public void replace(RelationalRevision given) {
        VerifiedRevision revision = (VerifiedRevision) given;
        ViewManifest manifest = revision.manifest();
        String view = manifest.view();
        pending.remove(view);
        storedTypes.remove(view);
        write(view, () -> {
            long loaded = session.withoutTimeout(
                    () -> emptyTable(view, revision).load(revision.buffer().read()));
            if (loaded != manifest.rows() || !positions.advance(manifest)) {
                throw ErrorCode.SINK_VIEW_FAILED.error(
                        "a trigger or another session keeps rows out of " + positions.tableOf(view));
            }
        });
    }

    /** Never drops a table, since the user's indexes, grants and views would go with it. */
    private ViewTable emptyTable(String view, VerifiedRevision revision) {
        String name = positions.tableOf(view);
        ColumnChanges changes =
                new ColumnChanges(session, name, revision.columns().schema());
        ViewTable table = new ViewTable(session, name, changes.shape());
        PositionTable.Entry entry = positions.find(view).orElse(null);
        if (entry == null && session.isTrue("to_regclass(?) IS NOT NULL", name)) {
            throw ErrorCode.SINK_VIEW_FAILED.error(
                    name + " is there already, and this sink did not make it for this view;"
                            + " rename it, or name another schema with ?schema=NAME");
        } else if (entry == null) {
            table.create();
        } else if (changes.isEmpty()) {
            table.clear();
        } else if (entry.isAltered()) {
            throw ErrorCode.SINK_VIEW_FAILED.error("someone has changed the columns of " + name + " from ("
                    + entry.columns() + "); undo that, or drop the table");
        } else {
            try {
                noteAlteration(name, changes.apply(table, revision.buffer()));
            } catch (LockstepException e) {
                // A long read of this table must not hold up the others.
                throw PostgresSinkErrors.isInUse(e) ? PostgresSinkErrors.viewFailure(e) : e;
            }
        }
        positions.adopt(view);
        trusted.add(view);
        return table;
    }

    private void noteAlteration(String table, List<String> actions) {
        if (!actions.isEmpty()) {
            alterations.add(table + " is altered: " + String.join(", ", actions));
        }
    }

    @Override
    public void alter(Next.Delta given, Supplier<RelationalRevision> whole) {
        VerifiedDelta delta = (VerifiedDelta) given;
        String view = delta.manifest().view();
        String table = positions.tableOf(view);
        writePending(view);
        storedTypes.remove(view);
        TableAlteration alteration = forView(view, () -> new TableAlteration(session, table, delta));
        if (!alteration.isPossible()
                || positions.find(view).map(PositionTable.Entry::isAltered).orElse(true)) {
            Sink.super.alter(delta, whole);
            return;
        }
        writeOrReload(view, () -> {
            boolean isApplied = session.withoutTimeout(alteration::apply);
            positions.noteColumns(view);
            return isApplied && positions.advance(delta.manifest());
        });
        noteAlteration(table, alteration.done());
    }

    @Override
    public void append(Next.Delta given) {
        VerifiedDelta delta = (VerifiedDelta) given;
        String view = delta.manifest().view();
        Schema schema = delta.columns().schema();
        Pending earlier = pending.get(view);
        Pending now = earlier == null
                ? new Pending(tableOf(view, schema), new NetChanges(schema), delta.manifest())
                : new Pending(earlier.table(), earlier.changes(), delta.manifest());
        pending.put(view, now);
        Changes changes = delta.buffer().read();
        for (Change change = changes.next(); change != null; change = changes.next()) {
            pendingBytes += now.changes().add(change);
            if (pendingBytes > NetChanges.MAX_BYTES) {
                pending.values().forEach(this::writeRows);
                pendingBytes = 0;
            }
        }
    }

    private ViewTable tableOf(String view, Schema schema) {
        String name = positions.tableOf(view);
        Map<String, String> types = storedTypes.computeIfAbsent(view, unused -> ColumnChanges.typesOf(session, name));
        return new ViewTable(session, name, new TableShape(schema).storedAs(types));
    }

    private void writeRows(Pending view) {
        writeOrReload(
                view.newest().view(), () -> view.table().apply(view.changes().take()));
    }

    private void writeRowsAndPosition(Pending view) {
        writeRows(view);
        writeOrReload(view.newest().view(), () -> positions.advance(view.newest()));
    }

    /** The work says false if the table is not as the sink left it. */
    private void writeOrReload(String view, BooleanSupplier work) {
        write(view, () -> {
            boolean applied;
            try {
                applied = work.getAsBoolean();
            } catch (LockstepException e) {
                throw PostgresSinkErrors.showsDrift(e) ? reload(view) : e;
            }
            if (!applied) {
                throw reload(view);
            }
        });
    }

    /** Drops the transaction and the view's position. The error leads to a new connection, which is sent the view whole. */
    private LockstepException reload(String view) {
        session.rollback();
        token.hold();
        positions.markForReload(view);
        session.commit();
        return ErrorCode.SINK_UNAVAILABLE.error(editedSentence(view)).with(Fact.VIEW, view);
    }

    @Override
    public void fail(String view, LockstepException cause) {
        writePending(view);
        write(view, () -> {
            if (cause.code() == ErrorCode.SINK_VIEW_FAILED && !TableAlteration.isOnlyBlocked(cause)) {
                // The deltas hold the row that was refused, but the newest revision may not.
                positions.markForReload(view);
            }
            positions.fail(view, cause);
        });
    }

    @Override
    public void repairing(String view, boolean isRepairing) {
        writePending(view);
        write(view, () -> positions.repairing(view, isRepairing));
    }

    @Override
    public void ping() {
        for (String view : positions.edited()) {
            if (trusted.contains(view)) {
                throw ErrorCode.SINK_UNAVAILABLE.error(editedSentence(view)).with(Fact.VIEW, view);
            }
        }
    }

    @Override
    public void retire(String view) {
        writePending(view);
        write(view, () -> positions.retire(view));
    }

    /** Writes a view's last revisions, ahead of a change of its state. */
    private void writePending(String view) {
        Optional.ofNullable(pending.remove(view)).ifPresent(this::writeRowsAndPosition);
    }

    @Override
    public void commit() {
        token.hold();
        token.refuseLoop();
        pending.values().forEach(this::writeRowsAndPosition);
        pending.clear();
        pendingBytes = 0;
        try {
            session.commit();
        } catch (LockstepException e) {
            throw e.code() == ErrorCode.SINK_REFUSED ? ofDeferredCheck(e) : e;
        }
        written.clear();
        alterations.forEach(notices);
        alterations.clear();
    }

    /** The server refuses a commit for a constraint or a trigger that the user has deferred. */
    private LockstepException ofDeferredCheck(LockstepException error) {
        String constraint = PostgresSinkErrors.serverMessage(error)
                .map(ServerErrorMessage::getConstraint)
                .orElse("");
        return positions.withDeferredChecks(constraint).stream()
                .filter(written::contains)
                .findFirst()
                .or(() -> written.stream().findFirst())
                .map(view -> PostgresSinkErrors.ofView(view, error))
                .orElse(error);
    }

    @Override
    public void close() {
        session.close();
    }
}
