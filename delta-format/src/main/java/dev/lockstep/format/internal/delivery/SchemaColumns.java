package dev.lockstep.format.internal.delivery;

import dev.lockstep.format.Columns;
import dev.lockstep.format.Row;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A schema as consumers see it. */
public record SchemaColumns(Schema schema) implements Columns {
    @Override
    public List<String> names() {
        return schema.names();
    }

    @Override
    public String type(int index) {
        return schema.columns().get(index).type().name();
    }

    @Override
    public boolean isNullable(int index) {
        return schema.columns().get(index).nullable();
    }

    @Override
    public List<String> labels(int index) {
        return schema.columns().get(index).type().scalar().labels();
    }

    @Override
    public Optional<List<String>> key() {
        return schema.key().map(key -> key.stream().map(names()::get).toList());
    }

    int indexOf(String name) {
        for (int index = 0; index < schema.columns().size(); index++) {
            if (schema.columns().get(index).name().equals(name)) {
                return index;
            }
        }
        throw new IllegalArgumentException("no column " + name + " among " + names());
    }

    public @Nullable Row rowOrNull(byte @Nullable [] cells) {
        return cells == null ? null : new EncodedRow(this, cells);
    }

    /** The key that {@link RowKeys} gives a row with these values in its key's columns. */
    public byte[] keyOf(List<? extends @Nullable Object> values) {
        List<Column> key = schema
                .key()
                .orElseThrow(() -> ErrorCode.BAD_ARGUMENT.error("the view has no key to look rows up by"))
                .stream()
                .map(schema.columns()::get)
                .toList();
        if (key.size() != values.size()) {
            throw ErrorCode.BAD_ARGUMENT.error(
                    "the key is " + key().orElseThrow() + ", and " + values.size() + " values are given");
        }
        RowWriter cells = new RowWriter();
        for (int index = 0; index < key.size(); index++) {
            Object value = values.get(index);
            cells.putValue(
                    value == null ? null : JavaValues.exact(key.get(index).type(), value));
        }
        return new RowKeys(new Schema(key, Optional.empty())).of(cells.finish());
    }

    @Override
    public String toString() {
        return schema.describe();
    }
}
