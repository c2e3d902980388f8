package dev.lockstep.flink.internal.source;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.ingest.TableResolver;
import dev.lockstep.flink.internal.compute.TableEvent;
import dev.lockstep.flink.internal.compute.TableEvent.Kind;
import dev.lockstep.flink.internal.compute.TableFaults;
import dev.lockstep.flink.internal.exchange.ParcelWriter;
import dev.lockstep.flink.internal.job.StagedFlow;
import dev.lockstep.flink.internal.state.Shards;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.SourceTable;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Sends decoded events to the shards of their rows. A row that changes its key also changes its shard, and what the old one
 * holds cannot follow. A cell that the source left out as unchanged is then missing, unless the event's old row has it.
 */
final class EventRouter extends FixedTables {
    private final ParcelWriter exchange;
    private final TableFaults failures;
    private final List<RowKeys> keys;
    private final Map<Integer, byte[]> lastDeleted = new HashMap<>();
    private RawRun.@Nullable Event record;

    EventRouter(StagedFlow flow, ParcelWriter exchange) {
        super(flow);
        this.failures = new TableFaults(flow, exchange);
        this.exchange = exchange;
        this.keys =
                Lists.map(flow.tables(), table -> new RowKeys(table.relation().schema()));
    }

    /** Names the record that is decoded next. */
    void expect(RawRun.Event next) {
        record = next;
    }

    @Override
    public void insert(int table, byte[] row) {
        if (!requireNonNull(record).followsDelete() || !RowReader.hasUnchanged(row)) {
            byte[] whole = TableResolver.withUnchangedFrom(null, row);
            send(keyOf(table, whole), Kind.INSERT, table, null, whole);
            return;
        }
        byte[] deleted = lastDeleted.get(table);
        byte[] whole = TableResolver.withUnchangedFrom(deleted == null ? unknownRow(table) : deleted, row);
        byte[] key = keyOf(table, whole);
        // The shard has just deleted the stored row of this key, which has more cells than the event's.
        boolean keepsKey = deleted != null && Arrays.equals(key, keyOf(table, deleted));
        send(key, Kind.INSERT, table, null, keepsKey ? row : whole);
    }

    @Override
    public void update(int table, byte @Nullable [] before, byte[] after) {
        if (before == null) {
            send(keyOf(table, after), Kind.UPDATE, table, null, after);
        } else {
            replace(Kind.UPDATE, table, before, after);
        }
    }

    @Override
    public void exchange(int table, byte[] before, byte @Nullable [] after) {
        if (after == null) {
            remove(Kind.EXCHANGE, table, before);
        } else {
            replace(Kind.EXCHANGE, table, before, after);
        }
    }

    @Override
    public void delete(int table, byte[] before) {
        remove(Kind.DELETE, table, before);
    }

    @Override
    public void truncate(int table) {
        exchange.toAll(
                StagedFlow.EVENTS,
                event(Kind.TRUNCATE, table, null, null),
                requireNonNull(record).version());
    }

    /** Without a key a row's cells give its shard, so rows from before the change could not be found again. */
    @Override
    public void columnsChanged(SourceTable table, Set<String> columns, String definition) {
        TypedTable source = TypedTable.of(table);
        LockstepException cause = ErrorCode.SCHEMA_CHANGED
                .error("a declared column has changed: the table was "
                        + source.relation().schema().describe() + ", and is now " + definition)
                .with(Fact.TABLE, source.name())
                .with(Fact.COLUMN, String.join(", ", new TreeSet<>(columns)));
        if (source.relation().schema().key().isEmpty()) {
            throw cause;
        }
        failures.failReaders(
                table.number(), columns, cause, requireNonNull(record).version());
    }

    @Override
    public void lost(SourceTable table, LockstepException cause) {
        failures.failReaders(
                table.number(), Set.of(), cause, requireNonNull(record).version());
    }

    private void replace(Kind kind, int table, byte[] before, byte[] after) {
        byte[] whole = TableResolver.withUnchangedFrom(before, after);
        byte[] oldKey = keyOf(table, before);
        byte[] newKey = keyOf(table, whole);
        if (Arrays.equals(oldKey, newKey)) {
            send(oldKey, kind, table, before, after);
        } else {
            send(oldKey, Kind.DELETE, table, before, null);
            send(newKey, Kind.INSERT, table, null, whole);
        }
    }

    private void remove(Kind kind, int table, byte[] before) {
        lastDeleted.put(table, before);
        send(keyOf(table, before), kind, table, before, null);
    }

    private void send(byte[] key, Kind kind, int table, byte @Nullable [] before, byte @Nullable [] after) {
        exchange.toShard(
                Shards.holding(key),
                StagedFlow.EVENTS,
                event(kind, table, before, after),
                requireNonNull(record).version(),
                1);
    }

    private byte[] event(Kind kind, int table, byte @Nullable [] before, byte @Nullable [] after) {
        RawRun.Event origin = requireNonNull(record);
        return new TableEvent(kind, table, before, after, origin.isBinlog(), origin.partition(), origin.offset())
                .encode();
    }

    private byte[] keyOf(int table, byte[] row) {
        TypedTable source = flow().tables().get(table);
        try {
            return source.relation().schema().key().isPresent()
                    ? keys.get(table).of(row)
                    : row;
        } catch (LockstepException e) {
            throw e.with(Fact.TABLE, source.name());
        }
    }

    /** Stands for a row whose delete lies in an earlier run. */
    private byte[] unknownRow(int table) {
        RowWriter row = new RowWriter();
        flow().tables().get(table).relation().schema().columns().forEach(column -> row.putMissing());
        return row.finish();
    }

    /** Forgets the last run, since others have come between it and the next. */
    @Override
    public void discard() {
        lastDeleted.clear();
    }

    @Override
    boolean isFollowing() {
        return true;
    }

    @Override
    public Optional<String> position() {
        throw notAskedByTopics();
    }

    @Override
    public void commitSnapshot(Instant time, String position) {
        throw notAskedByTopics();
    }

    @Override
    public void commit(@Nullable String transaction, @Nullable Instant time, String position) {
        throw notAskedByTopics();
    }

    @Override
    public void flush() {}
}
