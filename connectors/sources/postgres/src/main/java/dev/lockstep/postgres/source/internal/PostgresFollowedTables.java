package dev.lockstep.postgres.source.internal;

import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.FollowedTables;
import dev.lockstep.database.internal.LogPosition;
import dev.lockstep.database.internal.TableChange;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.source.internal.ddl.CatalogWatch;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.stream.ChangeEvent;
import dev.lockstep.postgres.source.internal.stream.LogicalMessage;
import dev.lockstep.postgres.source.internal.stream.RecordDecoder;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Decodes each event for the followed tables that its sender, a table or a partition, belongs to. */
final class PostgresFollowedTables extends FollowedTables<ChangeEvent> {
    private final PostgresSession session;
    private final CatalogWatch watch;
    /** By the sender's OID. A flow can know one table under two names, and a partition both alone and through its parent. */
    private final Map<Long, List<RecordDecoder>> decoders = new HashMap<>();

    private final List<TypedTable> partitioned = new ArrayList<>();
    /** By table, the partitions of a TRUNCATE under way. Each comes as an event, and all share one pass over the rows. */
    private final Map<TypedTable, Set<Long>> truncated = new TreeMap<>(Comparator.comparingInt(TypedTable::number));

    PostgresFollowedTables(FollowContext context, PostgresSession session, CatalogWatch watch) {
        super(context);
        this.session = session;
        this.watch = watch;
    }

    @Override
    protected void follow(List<TypedTable> followed) {
        decoders.clear();
        partitioned.clear();
        for (TypedTable table : followed) {
            RecordDecoder decoder = new RecordDecoder(table, session);
            for (long sender : decoder.senders()) {
                decoders.computeIfAbsent(sender, unused -> new ArrayList<>()).add(decoder);
            }
            if (decoder.isPartitioned()) {
                partitioned.add(table);
            }
        }
    }

    @Override
    protected void decode(ChangeEvent event) {
        if (!partitioned.isEmpty()) {
            partitioned.forEach(table -> attempt(table, () -> requireKnownOrUnrelated(table, event)));
        }
        for (RecordDecoder decoder : decoders.getOrDefault(event.table(), List.of())) {
            attempt(decoder.table(), () -> apply(decoder, event));
        }
    }

    /** Lets the fence fail any table over a logical message. */
    void offer(LogicalMessage message) {
        attemptForEach(table -> watch.message(table, message));
    }

    private void requireKnownOrUnrelated(TypedTable table, ChangeEvent event) {
        for (RecordDecoder decoder : decoders.getOrDefault(event.table(), List.of())) {
            if (decoder.table().number() == table.number()) {
                return;
            }
        }
        watch.partitions().requireUnrelated(table, event);
    }

    private void apply(RecordDecoder decoder, ChangeEvent event) {
        TypedTable table = decoder.table();
        if (decoder.isPartitioned()) {
            if (event.operation() == TableChange.Operation.TRUNCATE) {
                truncated.computeIfAbsent(table, unused -> new HashSet<>()).add(event.table());
                return;
            }
            finishTruncating();
        }
        write(table, decoder.decode(event));
    }

    private void finishTruncating() {
        truncated.forEach(
                (table, partitions) -> attempt(table, () -> write(table, TableChange.truncation(partitions))));
        truncated.clear();
    }

    @Override
    protected boolean settle(TypedTable table, LockstepException failure, String transaction) {
        watch.settle(table, failure, transaction);
        return true;
    }

    /** The slot is acknowledged up to each commit, and must never be ahead of the store. */
    @Override
    protected boolean storesEveryPosition() {
        return true;
    }

    @Override
    public void commit(String transaction, Instant time, LogPosition end) {
        finishTruncating();
        super.commit(transaction, time, end);
    }

    @Override
    public void discard() {
        truncated.clear();
        super.discard();
    }
}
