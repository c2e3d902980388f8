package dev.lockstep.core.internal.hooks;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.intercept.TableInterceptor;
import dev.lockstep.format.RowChange;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.delivery.JavaValues;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.row.Tag;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.RelationName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The table interceptors, for one table. Rows have that table's columns. */
public record TableHooks(List<TableInterceptor> chain, RelationName table, SchemaColumns columns) {
    public byte[] redact(byte[] cells) {
        RowWriter redacted = new RowWriter();
        RowReader reader = new RowReader().wrap(cells);
        for (Column column : columns.schema().columns()) {
            Tag tag = reader.next();
            if (tag == Tag.UNDECODABLE) {
                // An undecodable cell keeps the source's raw text, which may be a secret and cannot be given to an
                // interceptor.
                redacted.putMissing();
            } else if (tag.isKnown() && tag != Tag.NULL) {
                redacted.putValue(redact(column, requireNonNull(reader.value())));
            } else {
                redacted.putCell(reader);
            }
        }
        return redacted.finish();
    }

    private @Nullable Object redact(Column column, Object stored) {
        try {
            Object value = JavaValues.of(column.type(), stored);
            for (int link = 0; link < chain.size() && value != null; link++) {
                value = chain.get(link).redact(table.toString(), column.name(), value);
            }
            return JavaValues.stored(column, value);
        } catch (RuntimeException e) {
            throw Interceptors.rejection(e).with(Fact.TABLE, table).with(Fact.COLUMN, column.name());
        }
    }

    public void show(HookPhase phase, byte @Nullable [] before, byte @Nullable [] after) {
        RowChange change = new RowChange(columns.rowOrNull(before), columns.rowOrNull(after));
        try {
            chain.forEach(interceptor -> phase.show(interceptor, table.toString(), change));
        } catch (RuntimeException e) {
            throw Interceptors.rejection(e).with(Fact.TABLE, table);
        }
    }
}
