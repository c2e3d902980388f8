package dev.lockstep.core.internal.embedded;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.JavaValues;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.JavaNames;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.sql.internal.syntax.Suggestions;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Values that are given by name, as a map or a record, matched to a table's columns. */
public final class NamedRow {
    private static final ClassValue<Map<String, Method>> ACCESSORS = new ClassValue<>() {
        @Override
        protected Map<String, Method> computeValue(Class<?> type) {
            Map<String, Method> accessors = new LinkedHashMap<>();
            for (RecordComponent component : type.getRecordComponents()) {
                Method accessor = component.getAccessor();
                if (!accessor.trySetAccessible()) {
                    throw ErrorCode.ROW_MAPPING_FAILED.error("the components of " + type.getSimpleName()
                            + " cannot be read; make the record public and export its package, or open the package");
                }
                accessors.put(component.getName(), accessor);
            }
            return accessors;
        }
    };

    private final TypedTable table;
    private final Schema schema;

    /** By the column's index. A value may be null. */
    private final Map<Integer, @Nullable Object> values = new HashMap<>();

    private NamedRow(TypedTable table, Map<String, ? extends @Nullable Object> byName) {
        this.table = table;
        this.schema = table.relation().schema();
        List<String> columns = schema.names();
        byName.forEach((name, value) -> {
            int column = columnOf(name, columns);
            if (values.containsKey(column)) {
                throw refusal(ErrorCode.VALUE_INVALID, "two names stand for this column", columns.get(column));
            }
            values.put(column, value instanceof Optional<?> optional ? optional.orElse(null) : value);
        });
    }

    public static NamedRow of(TypedTable table, Map<String, ? extends @Nullable Object> row) {
        return new NamedRow(table, row);
    }

    public static NamedRow of(TypedTable table, Record row) {
        Map<String, @Nullable Object> components = new LinkedHashMap<>();
        ACCESSORS.get(row.getClass()).forEach((name, accessor) -> components.put(name, read(accessor, row)));
        return new NamedRow(table, components);
    }

    private static @Nullable Object read(Method accessor, Record row) {
        try {
            return accessor.invoke(row);
        } catch (ReflectiveOperationException e) {
            // An accessor declares no checked exception, so a cause is the record's own.
            throw e.getCause() instanceof RuntimeException own ? own : new IllegalStateException(e);
        }
    }

    private int columnOf(String name, List<String> columns) {
        List<Integer> found = JavaNames.columnsFor(name, columns);
        if (found.isEmpty()) {
            throw refusal(
                    ErrorCode.SQL_UNKNOWN_NAME,
                    "the table has only the columns " + columns + Suggestions.of(name, columns),
                    name);
        } else if (found.size() > 1) {
            throw refusal(
                    ErrorCode.SQL_AMBIGUOUS_NAME,
                    "the name could be any of "
                            + found.stream().map(columns::get).toList(),
                    name);
        }
        return found.get(0);
    }

    /**
     * The row of an insert, in which a column that is not named is null. One that SQL would give a DEFAULT is refused.
     *
     * @param defaulted gives the nullable columns that are declared with a DEFAULT
     */
    public byte[] whole(Supplier<Set<String>> defaulted) {
        for (int index = 0; index < schema.columns().size(); index++) {
            Column column = schema.columns().get(index);
            if (!values.containsKey(index)
                    && (!column.nullable() || defaulted.get().contains(column.name()))) {
                throw missing(
                        column,
                        (column.nullable() ? "it has a DEFAULT" : "it is NOT NULL")
                                + ", and Lockstep computes no defaults");
            }
        }
        return encode(values::containsKey, RowWriter::putNull);
    }

    /** The row of an update, in which the columns that are not named stay as they are. */
    public byte[] changes() {
        require(schema.key().orElse(List.of()), "it is in the key, by which the row is found");
        return encode(values::containsKey, RowWriter::putUnchanged);
    }

    /** The row of a delete, which has only the cells that identify it. */
    public byte[] key() {
        List<Integer> key = schema.orderColumns();
        require(
                key,
                schema.key().isPresent()
                        ? "it is in the key, by which the row is found"
                        : "the table has no key, so a row is found by all its columns");
        return encode(key::contains, RowWriter::putMissing);
    }

    private void require(List<Integer> columns, String reason) {
        for (int column : columns) {
            if (!values.containsKey(column)) {
                throw missing(schema.columns().get(column), reason);
            }
        }
    }

    private LockstepException missing(Column column, String reason) {
        return refusal(ErrorCode.VALUE_INVALID, "the row has no value for this column; " + reason, column.name());
    }

    private byte[] encode(IntPredicate isWritten, Consumer<RowWriter> otherwise) {
        RowWriter row = new RowWriter();
        try {
            for (int column = 0; column < schema.columns().size(); column++) {
                if (isWritten.test(column)) {
                    row.putValue(JavaValues.stored(schema.columns().get(column), values.get(column)));
                } else {
                    otherwise.accept(row);
                }
            }
        } catch (LockstepException e) {
            throw e.with(Fact.TABLE, table.name());
        }
        return row.finish();
    }

    private LockstepException refusal(ErrorCode code, String message, String column) {
        return code.error(message).with(Fact.TABLE, table.name()).with(Fact.COLUMN, column);
    }
}
