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
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The table interceptors, for one table. Rows have that table's columns.
 *
 * @param formerColumns by column, the other names under which an interceptor may know it since a rename at the source
 */
public record TableHooks(
        List<TableInterceptor> chain,
        RelationName table,
        SchemaColumns columns,
        List<RelationName> formerTables,
        Map<String, List<String>> formerColumns) {
    public TableHooks formerly(List<RelationName> tables, Map<String, List<String>> renamedColumns) {
        return new TableHooks(chain, table, columns, tables, renamedColumns);
    }

    /** A row's partition is left as it is, since the store finds a dropped partition's rows by it. */
    public byte[] redact(byte[] cells) {
        RowWriter redacted = new RowWriter();
        RowReader reader = new RowReader().wrap(cells);
        for (Column column : columns.schema().columns()) {
            Tag tag = reader.next();
            if (tag == Tag.UNDECODABLE) {
                // An undecodable cell keeps the source's raw text, which may be a secret and cannot be given to an
                // interceptor.
                redacted.putMissing();
            } else if (tag.isKnown() && tag != Tag.NULL && !column.equals(Relation.PARTITION)) {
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
                value = redact(chain.get(link), column.name(), value);
            }
            return JavaValues.stored(column, value);
        } catch (RuntimeException e) {
            throw Interceptors.rejection(e).with(Fact.TABLE, table).with(Fact.COLUMN, column.name());
        }
    }

    /** An interceptor may know only a former name, so a value that it leaves as it is is offered under those too. */
    private @Nullable Object redact(TableInterceptor interceptor, String column, Object value) {
        if (formerTables.isEmpty() && formerColumns.isEmpty()) {
            return interceptor.redact(table.toString(), column, value);
        }
        List<RelationName> tables = new ArrayList<>(formerTables);
        tables.add(0, table);
        List<String> names = new ArrayList<>(List.of(column));
        names.addAll(formerColumns.getOrDefault(column, List.of()));
        for (RelationName tableName : tables) {
            for (String name : names) {
                Object redacted = interceptor.redact(tableName.toString(), name, value);
                if (!Objects.deepEquals(redacted, value)) {
                    return redacted;
                }
            }
        }
        return value;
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
