package dev.lockstep.postgres.source.internal;

import dev.lockstep.debezium.engine.internal.Errand;
import dev.lockstep.debezium.engine.internal.Restart;
import dev.lockstep.debezium.engine.internal.RowChange;
import dev.lockstep.debezium.engine.internal.Spool;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.source.internal.TableCopier.Copied;
import dev.lockstep.postgres.source.internal.TableCopier.Published;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceTable;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Joins one wanted table to a running stream, with no gap and no overlap.
 *
 * <ol>
 *   <li>The table is published, and the transactions that were open at that moment end.
 *   <li>Once the stream has passed them, it starts anew. Until May 2025, a server that decodes such a transaction can go
 *       on believing that the table is not published, for as long as the connection lasts.
 *   <li>From there on the table's changes are spooled, while its rows are copied at some later place in the log.
 *   <li>Once the stream has passed that place, the rows and the changes after it become a snapshot at the stream's
 *       position.
 * </ol>
 *
 * <p>Nothing is durable before the last step, so any failure just starts it over.
 */
final class TableJoin implements TransactionSink, AutoCloseable {
    private final Run run;
    private final Session session;
    private final SourceTable wanted;
    private final Queue<String> notices = new ConcurrentLinkedQueue<>();
    private final TableCopier copier;
    private final Errand<Published> publishing;
    private final List<Alteration> alterations = new ArrayList<>();
    /** The OIDs of the other tables that have changed during the copy. One may be a new partition. */
    private final Set<Long> passedOver = new HashSet<>();

    private @Nullable Copying copying;
    private @Nullable LockstepException misfit;
    private Instant lastCommit = Instant.EPOCH;

    private record Copying(RecordDecoder decoder, Spool changes, Spool rows, Errand<Copied> errand) {}

    TableJoin(Run run, Session session, SourceTable wanted) {
        this.run = run;
        this.session = session;
        this.wanted = wanted;
        TableCopier newCopier = new TableCopier(run.address(), run.slot(), run.pace(), notices::add);
        copier = newCopier;
        publishing = new Errand<>(stop -> newCopier.publish(wanted, stop));
    }

    SourceTable table() {
        return wanted;
    }

    /** Takes the next step if its time has come, and tells whether that was the last. Call it between transactions. */
    boolean advance(Position position) {
        for (String notice = notices.poll(); notice != null; notice = notices.poll()) {
            run.notices().accept(notice);
        }
        if (copying == null) {
            Optional<Published> published = publishing.result();
            if (published.isPresent() && !position.isBefore(published.get().marker())) {
                copying = startCopying(published.get().table());
                throw new Restart();
            }
            return false;
        }
        if (misfit != null) {
            throw misfit;
        }
        Optional<Copied> copied = copying.errand.result();
        if (copied.isEmpty() || position.isBefore(copied.get().lsn()) || !notices.isEmpty()) {
            return false;
        }
        requireNoPartitionWasMissed(copied.get().table());
        requireNoSilentChange(copied.get().alteration().applyTo(copied.get().table()));
        load(copying, copied.get(), position);
        return true;
    }

    /** DDL that waited for the copy's lock runs right after it, and so before the place at which the rows are stored. */
    private void requireNoSilentChange(SourceTable copied) {
        TableDefinition.read(session, copied.name())
                .flatMap(now -> new SilentChanges(copied, now).cause(new Publication(session, run.slot())))
                .ifPresent(cause -> {
                    throw ErrorCode.SOURCE_UNAVAILABLE.error(copied.name() + " changed during the snapshot: " + cause);
                });
    }

    private void requireNoPartitionWasMissed(SourceTable copied) {
        Origin origin = Origin.of(copied);
        if (copied.relation().isPartitioned()
                && Stream.concat(
                                origin.partitions().keySet().stream(),
                                Partition.of(session, origin.table()).stream().map(Partition::oid))
                        .anyMatch(passedOver::contains)) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error(
                    "a new partition of " + copied.name() + " was written during the snapshot");
        }
    }

    private Copying startCopying(SourceTable published) {
        Path scratch = run.ingest().scratch();
        Spool changes = new Spool(scratch);
        try {
            Spool rows = new Spool(scratch);
            return new Copying(
                    new RecordDecoder(published, session, alterations::add),
                    changes,
                    rows,
                    new Errand<>(stop -> copier.copy(published, rows, stop)));
        } catch (LockstepException e) {
            changes.close();
            throw e;
        }
    }

    private void load(Copying spooled, Copied copied, Position position) {
        Ingest ingest = run.ingest();
        Consumer<RowChange> apply = change -> {
            run.stop().throwIfRequested();
            change.applyTo(ingest, wanted.number());
        };
        ingest.beginSnapshot(List.of(copied.table()));
        copied.alteration().reportTo(ingest, wanted.number());
        alterations.forEach(alteration -> alteration.reportTo(ingest, wanted.number()));
        spooled.rows.replay(apply);
        spooled.changes.replayAfter(copied.lsn(), apply);
        ingest.commitSnapshot(lastCommit, position.text());
        ingest.flush();
    }

    @Override
    public void change(ChangeEvent event) {
        if (copying != null && !copying.decoder.senders().contains(event.table())) {
            passedOver.add(event.table());
        } else if (copying != null && misfit == null) {
            try {
                copying.changes.add(copying.decoder.decode(event));
            } catch (LockstepException e) {
                if (!RowChange.isMisfit(e)) {
                    throw e;
                }
                misfit = e;
            }
        }
    }

    @Override
    public void commit(String transaction, Instant time, Position end) {
        lastCommit = time;
        if (copying != null) {
            copying.changes.commit(end.lsn());
        }
    }

    @Override
    public void discard() {
        if (copying != null) {
            copying.changes.discard();
        }
    }

    @Override
    public void close() {
        publishing.close();
        if (copying != null) {
            copying.errand.close();
            copying.rows.close();
            copying.changes.close();
        }
    }
}
