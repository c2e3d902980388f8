package dev.lockstep.debezium.internal;

import static java.util.stream.Collectors.groupingBy;

import dev.lockstep.debezium.engine.internal.Restart;
import dev.lockstep.debezium.engine.internal.RowChange;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.source.Ingest;
import dev.lockstep.format.internal.source.SourceTable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Passes the changes of the followed tables to the store, and skips those of any other. */
final class FollowedTables implements TransactionSink {
    private final Ingest ingest;
    private final Session session;
    private final CatalogWatch watch;
    private List<SourceTable> tables = List.of();
    /** By OID. A flow can know one table under two names, with and without its schema. */
    private Map<Long, List<RecordDecoder>> decoders = Map.of();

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
        for (RecordDecoder decoder : decoders.getOrDefault(event.table(), List.of())) {
            if (misfit == null) {
                apply(decoder, event);
            }
        }
    }

    private void refresh() {
        List<SourceTable> followed = ingest.tables();
        if (!followed.equals(tables)) {
            tables = List.copyOf(followed);
            decoders = tables.stream()
                    .map(table -> new RecordDecoder(
                            table, session, alteration -> alteration.reportTo(ingest, table.number())))
                    .collect(groupingBy(RecordDecoder::oid));
        }
    }

    private void apply(RecordDecoder decoder, ChangeEvent event) {
        try {
            decoder.decode(event).applyTo(ingest, decoder.table().number());
        } catch (LockstepException e) {
            if (!RowChange.isMisfit(e)) {
                throw e;
            }
            misfit = new Misfit(decoder.table(), e);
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
        ingest.commit(transaction, time, end.text());
        isOpen = false;
    }

    @Override
    public void discard() {
        isOpen = false;
        misfit = null;
        ingest.discard();
    }
}
