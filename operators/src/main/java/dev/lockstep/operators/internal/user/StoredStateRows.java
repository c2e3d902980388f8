package dev.lockstep.operators.internal.user;

import dev.lockstep.format.Row;
import dev.lockstep.format.internal.delivery.EncodedRow;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.function.UserValues;
import dev.lockstep.spi.function.StateRows;
import dev.lockstep.spi.function.StateTable;
import dev.lockstep.transaction.internal.kv.Entry;
import dev.lockstep.transaction.internal.kv.KeyRange;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One of a user's state tables, in whichever partition the present call is for. */
final class StoredStateRows implements StateRows {
    private static final byte[] LEAST_KEY = {};

    private final StateTable table;
    private final OperatorCalls calls;
    private final List<Column> columns;
    private final List<Column> keyColumns;
    private final SchemaColumns shown;
    private final RowKeys keys;

    StoredStateRows(StateTable table, OperatorCalls calls) {
        this.table = table;
        this.calls = calls;
        this.columns = UserValues.columns(Lists.concat(table.key(), table.values()));
        this.keyColumns = columns.subList(0, table.key().size());
        Schema schema = new Schema(columns, Optional.of(Lists.range(0, keyColumns.size())));
        this.shown = new SchemaColumns(schema);
        this.keys = new RowKeys(schema);
    }

    StateTable table() {
        return table;
    }

    @Override
    public Optional<Row> get(@Nullable Object... key) {
        byte[] wanted = keyOf(key);
        return calls.inStore(state -> Optional.ofNullable(state.node().get(state.key(), suffix(state, wanted))))
                .map(this::rowOf);
    }

    @Override
    public void put(@Nullable Object... values) {
        byte[] row = UserValues.encode(columns, values);
        calls.writeToStore(state -> state.node().set(state.key(), suffix(state, keys.of(row)), row));
    }

    @Override
    public void remove(@Nullable Object... key) {
        byte[] gone = keyOf(key);
        calls.writeToStore(state -> state.node().remove(state.key(), suffix(state, gone)));
    }

    @Override
    public Optional<Row> first() {
        return firstFrom(LEAST_KEY);
    }

    @Override
    public Optional<Row> last() {
        return calls.inStore(state -> lastBefore(state, end(state)));
    }

    @Override
    public Optional<Row> after(@Nullable Object... key) {
        byte[] bound = keyOf(key);
        return firstFrom(Arrays.copyOf(bound, bound.length + 1));
    }

    @Override
    public Optional<Row> before(@Nullable Object... key) {
        byte[] bound = keyOf(key);
        return calls.inStore(state -> lastBefore(state, suffix(state, bound)));
    }

    private Optional<Row> firstFrom(byte[] key) {
        return calls.inStore(state -> head(state.node().range(state.key(), suffix(state, key), end(state))));
    }

    private Optional<Row> lastBefore(PartitionState state, byte @Nullable [] suffix) {
        return head(state.node().reverseRange(state.key(), suffix(state, LEAST_KEY), suffix));
    }

    private Optional<Row> head(Iterator<Entry> entries) {
        return entries.hasNext() ? Optional.of(rowOf(entries.next().value())) : Optional.empty();
    }

    private Row rowOf(byte[] cells) {
        return new EncodedRow(shown, cells);
    }

    /** The key's columns come first in a row, so their cells alone give the key. */
    private byte[] keyOf(@Nullable Object[] values) {
        return keys.of(UserValues.encode(keyColumns, values));
    }

    private byte[] suffix(PartitionState state, byte[] key) {
        return new ByteSink().putRaw(state.userPrefix(table.name())).putRaw(key).take();
    }

    private byte @Nullable [] end(PartitionState state) {
        return KeyRange.pastPrefix(state.userPrefix(table.name()));
    }
}
