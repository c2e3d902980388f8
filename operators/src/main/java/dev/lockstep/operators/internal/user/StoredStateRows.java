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
    private final StateTable table;
    private final OperatorCalls calls;
    private final List<Column> columns;
    private final List<Column> keyColumns;
    private final SchemaColumns shown;
    private final RowKeys keys;
    private final byte[] prefix;

    StoredStateRows(StateTable table, OperatorCalls calls) {
        this.table = table;
        this.calls = calls;
        this.columns = UserValues.columns(Lists.concat(table.key(), table.values()));
        this.keyColumns = columns.subList(0, table.key().size());
        Schema schema = new Schema(columns, Optional.of(Lists.range(0, keyColumns.size())));
        this.shown = new SchemaColumns(schema);
        this.keys = new RowKeys(schema);
        this.prefix = PartitionState.userPrefix(table.name());
    }

    StateTable table() {
        return table;
    }

    @Override
    public Optional<Row> get(@Nullable Object... key) {
        byte[] suffix = suffixOfKey(key);
        return calls.inStore(state -> Optional.ofNullable(state.node().get(state.key(), suffix)))
                .map(this::rowOf);
    }

    @Override
    public void put(@Nullable Object... values) {
        byte[] row = UserValues.encode(columns, values);
        byte[] suffix = suffixOf(row);
        calls.writeToStore(state -> state.node().set(state.key(), suffix, row));
    }

    @Override
    public void remove(@Nullable Object... key) {
        byte[] suffix = suffixOfKey(key);
        calls.writeToStore(state -> state.node().remove(state.key(), suffix));
    }

    @Override
    public Optional<Row> first() {
        return firstFrom(prefix);
    }

    @Override
    public Optional<Row> last() {
        return lastBefore(KeyRange.pastPrefix(prefix));
    }

    @Override
    public Optional<Row> after(@Nullable Object... key) {
        byte[] suffix = suffixOfKey(key);
        return firstFrom(Arrays.copyOf(suffix, suffix.length + 1));
    }

    @Override
    public Optional<Row> before(@Nullable Object... key) {
        return lastBefore(suffixOfKey(key));
    }

    private Optional<Row> firstFrom(byte[] from) {
        return calls.inStore(state -> head(state.node().range(state.key(), from, KeyRange.pastPrefix(prefix))));
    }

    private Optional<Row> lastBefore(byte @Nullable [] to) {
        return calls.inStore(state -> head(state.node().reverseRange(state.key(), prefix, to)));
    }

    private Optional<Row> head(Iterator<Entry> entries) {
        return entries.hasNext() ? Optional.of(rowOf(entries.next().value())) : Optional.empty();
    }

    private Row rowOf(byte[] cells) {
        return new EncodedRow(shown, cells);
    }

    private byte[] suffixOfKey(@Nullable Object[] key) {
        return suffixOf(UserValues.encode(keyColumns, key));
    }

    /** @param row starts with the key's cells */
    private byte[] suffixOf(byte[] row) {
        return new ByteSink().putRaw(prefix).putRaw(keys.of(row)).take();
    }
}
