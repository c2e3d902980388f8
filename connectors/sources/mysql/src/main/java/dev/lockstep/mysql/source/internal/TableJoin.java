package dev.lockstep.mysql.source.internal;

import dev.lockstep.debezium.engine.internal.Errand;
import dev.lockstep.debezium.engine.internal.Progress;
import dev.lockstep.debezium.engine.internal.RowChange;
import dev.lockstep.debezium.engine.internal.RowChange.Operation;
import dev.lockstep.debezium.engine.internal.Spool;
import dev.lockstep.debezium.engine.internal.StopSignal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.source.internal.log.LogEntry;
import dev.lockstep.mysql.source.internal.log.TransactionSink;
import dev.lockstep.mysql.source.internal.server.Position;
import dev.lockstep.mysql.source.internal.server.ServerSettings;
import dev.lockstep.mysql.source.internal.server.Session;
import dev.lockstep.mysql.source.internal.table.ChangedColumns;
import dev.lockstep.mysql.source.internal.table.Snapshot;
import dev.lockstep.mysql.source.internal.table.TableStream;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceTable;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Joins one wanted table to a running stream, with no gap and no overlap. Its changes are spooled from now on, while its rows are
 * copied at some later place in the log. Once the stream has passed that place, the rows and the changes after it become a
 * snapshot at the stream's position. Nothing is durable before that, so any failure just starts it over.
 */
final class TableJoin implements TransactionSink, TableStream.Listener, AutoCloseable {
    private final Run run;
    private final SourceTable wanted;
    private final TableStream stream;
    private final Queue<String> notices = new ConcurrentLinkedQueue<>();
    private final Spool rows;
    private final Spool changes;
    private final Errand<Copied> copying;
    private Instant lastCommit = Instant.EPOCH;

    /** Whether the open transaction does something to the table that its definition at the start does not explain. */
    private boolean isUpset;

    /** Where the last such transaction ends. It does no harm before the copy. */
    private long lastUpset;

    /** The columns in which the open transaction has put what their stored types rule out, such as a new label. */
    private final Set<ChangedColumns> outgrown = new HashSet<>();

    /** For each such finding, where its last transaction ends. */
    private final Map<ChangedColumns, Long> lastOutgrown = new HashMap<>();

    private record Copied(Position position, Instant time, List<ChangedColumns> changed) {}

    TableJoin(Run run, SourceTable wanted, ServerSettings server) {
        this.run = run;
        this.wanted = wanted;
        try (Session session = Session.open(run.address())) {
            stream = new TableStream(Snapshot.note(session, wanted), server);
        }
        rows = new Spool(run.ingest().scratch());
        try {
            changes = new Spool(run.ingest().scratch());
        } catch (LockstepException e) {
            rows.close();
            throw e;
        }
        copying = new Errand<>(this::copy);
    }

    SourceTable wanted() {
        return wanted;
    }

    private Copied copy(StopSignal stop) {
        SourceTable table = stream.table();
        try (Snapshot snapshot = Snapshot.take(run.address(), List.of(table))) {
            ChangedColumns changed = snapshot.confirm(table);
            ChangedColumns outgrown = snapshot.copy(
                    table,
                    stop,
                    new Progress(
                            table.name(),
                            Run.PROGRESS,
                            notices::add,
                            row -> rows.add(new RowChange(Operation.INSERT, null, row))));
            rows.commit(0);
            return new Copied(snapshot.position(), snapshot.time(), List.of(changed, outgrown));
        }
    }

    /** Loads the table if its time has come, and tells whether it has. Call it between transactions. */
    boolean advance(Position position) {
        Optional<Copied> copied = copying.result();
        for (String notice = notices.poll(); notice != null; notice = notices.poll()) {
            run.notices().accept(notice);
        }
        if (copied.isEmpty() || position.isBefore(copied.get().position)) {
            return false;
        }
        if (lastUpset > copied.get().position.ordinal()) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error(
                    wanted.name() + " was altered, or changed with no event, during its snapshot");
        }
        load(copied.get(), position);
        return true;
    }

    private void load(Copied copied, Position position) {
        Ingest ingest = run.ingest();
        Consumer<RowChange> apply = change -> {
            run.stop().throwIfRequested();
            change.applyTo(ingest, wanted.number());
        };
        ingest.beginSnapshot(List.of(stream.table()));
        copied.changed.forEach(columns -> columns.reportTo(ingest, wanted.number()));
        lastOutgrown.forEach((columns, end) -> {
            if (end > copied.position.ordinal()) {
                columns.reportTo(ingest, wanted.number());
            }
        });
        rows.replay(apply);
        try {
            changes.replayAfter(copied.position.ordinal(), apply);
        } catch (LockstepException e) {
            throw TableStream.isLoss(e)
                    ? ErrorCode.SOURCE_UNAVAILABLE.error(
                            wanted.name() + " was changed with no event during its snapshot", e)
                    : e;
        }
        ingest.commitSnapshot(Collections.max(List.of(copied.time, lastCommit)), position.text());
        ingest.flush();
    }

    @Override
    public void accept(LogEntry entry) {
        try {
            stream.read(entry, this);
        } catch (LockstepException e) {
            if (!TableStream.isLoss(e)) {
                throw e;
            }
            isUpset = true;
        }
    }

    @Override
    public void change(byte @Nullable [] before, byte @Nullable [] after) {
        Operation operation = before == null ? Operation.INSERT : after == null ? Operation.DELETE : Operation.UPDATE;
        changes.add(new RowChange(operation, before, after));
    }

    @Override
    public void truncate() {
        changes.add(new RowChange(Operation.TRUNCATE, null, null));
    }

    @Override
    public void alter(ChangedColumns changed, String origin) {
        if (origin.equals(stream.table().origin())) {
            outgrown.add(changed);
        } else {
            isUpset = true;
        }
    }

    @Override
    public void commit(String transaction, Instant time, Position end) {
        changes.commit(end.ordinal());
        lastCommit = time;
        lastUpset = isUpset ? end.ordinal() : lastUpset;
        isUpset = false;
        outgrown.forEach(columns -> lastOutgrown.put(columns, end.ordinal()));
        outgrown.clear();
    }

    @Override
    public void discard() {
        changes.discard();
        isUpset = false;
        outgrown.clear();
    }

    @Override
    public void close() {
        copying.close();
        rows.close();
        changes.close();
    }
}
