package dev.lockstep.postgres.source.internal;

import dev.lockstep.debezium.engine.internal.Restart;
import dev.lockstep.debezium.engine.internal.RowChange;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Passes the changes of the followed tables to the store, and skips those of any other. */
final class FollowedTables implements TransactionSink {
    private final Ingest ingest;
    private final Session session;
    private final CatalogWatch watch;
    private List<SourceTable> tables = List.of();

    /** By sender. A flow can know one table under two names, and a partition both alone and through its parent. */
    private final Map<Long, List<RecordDecoder>> decoders = new HashMap<>();

    private final List<SourceTable> partitioned = new ArrayList<>();

    /** By table, the partitions of a TRUNCATE under way. Each comes as an event, and all share one pass over the rows. */
    private final Map<Integer, Set<Long>> truncated = new TreeMap<>();

    private boolean isOpen;

    /** Only its end tells a repeated transaction from a new one, so a change that does not fit is judged there. */
    private @Nullable Misfit misfit;

    private record Misfit(SourceTable table, LockstepException cause) {}

    FollowedTables(Ingest ingest, Session session, CatalogWatch watch) {
        this.ingest = ingest;
        this.session = session;
        this.watch = watch;
    }

    @Override
    public void change(ChangeEvent event) {
        if (!isOpen) {
            isOpen = true;
            refresh();
        }
        if (!partitioned.isEmpty()) {
            List.copyOf(partitioned).forEach(table -> attempt(table, () -> adopt(table, event)));
        }
        for (RecordDecoder decoder : decoders.getOrDefault(event.table(), List.of())) {
            attempt(decoder.table(), () -> apply(decoder, event));
        }
    }

    private void refresh() {
        List<SourceTable> followed = ingest.tables();
        if (followed.equals(tables)) {
            return;
        }
        tables = List.copyOf(followed);
        decoders.clear();
        partitioned.clear();
        for (SourceTable table : tables) {
            RecordDecoder decoder =
                    new RecordDecoder(table, session, alteration -> alteration.reportTo(ingest, table.number()));
            decoder.senders()
                    .forEach(oid -> decoders.computeIfAbsent(oid, unused -> new ArrayList<>())
                            .add(decoder));
            if (decoder.isPartitioned()) {
                partitioned.add(table);
            }
        }
    }

    private void adopt(SourceTable table, ChangeEvent event) {
        for (RecordDecoder decoder : decoders.getOrDefault(event.table(), List.of())) {
            if (decoder.table().number() == table.number()) {
                return;
            }
        }
        if (watch.partitions().adopt(table, event)) {
            refresh();
        }
    }

    private void apply(RecordDecoder decoder, ChangeEvent event) {
        int table = decoder.table().number();
        if (decoder.isPartitioned()) {
            watch.partitions().tally(table, event);
            if (event.operation() == RowChange.Operation.TRUNCATE) {
                truncated.computeIfAbsent(table, unused -> new HashSet<>()).add(event.table());
                return;
            }
            finishTruncating();
        }
        decoder.decode(event).applyTo(ingest, table);
    }

    private void finishTruncating() {
        truncated.forEach(ingest::truncate);
        truncated.clear();
    }

    private void attempt(SourceTable table, Runnable step) {
        try {
            if (misfit == null) {
                step.run();
            }
        } catch (LockstepException e) {
            if (!RowChange.isMisfit(e)) {
                throw e;
            }
            misfit = new Misfit(table, e);
        }
    }

    /** After a misfit, the other tables get the transaction from a new stream. */
    @Override
    public void commit(String transaction, Instant time, Position end) {
        Misfit found = misfit;
        if (found != null) {
            discard();
            watch.settle(found.table, found.cause, transaction);
            throw new Restart();
        }
        finishTruncating();
        ingest.commit(transaction, time, end.text());
        watch.partitions().commit(transaction);
        isOpen = false;
    }

    @Override
    public void discard() {
        isOpen = false;
        misfit = null;
        truncated.clear();
        watch.partitions().discard();
        ingest.discard();
    }
}
