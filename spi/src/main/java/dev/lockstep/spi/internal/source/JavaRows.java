package dev.lockstep.spi.internal.source;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.JavaValues;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Encodes Java values as a table's rows. */
final class JavaRows {
    private JavaRows() {}

    /** A row from a value for each column. */
    static byte[] row(TypedTable table, @Nullable Object[] values) {
        return encode(table, null, values);
    }

    /** A row in which only the cells that identify it are known. */
    static byte[] key(TypedTable table, @Nullable Object[] values) {
        return encode(table, table.relation().schema().key().orElse(null), values);
    }

    /** {@code given} lists the columns that the values belong to, or is null for all of them. */
    private static byte[] encode(TypedTable table, @Nullable List<Integer> given, @Nullable Object[] values) {
        Schema schema = table.relation().schema();
        List<Column> columns = schema.columns();
        try {
            if (values.length != (given == null ? columns : given).size()) {
                throw ErrorCode.VALUE_INVALID.error(values.length + " values are given for "
                        + (given == null
                                ? schema.names()
                                : given.stream().map(schema.names()::get).toList()));
            }
            RowWriter row = new RowWriter();
            for (int column = 0; column < columns.size(); column++) {
                int value = given == null ? column : given.indexOf(column);
                if (value < 0 || isIgnored(table, column)) {
                    row.putMissing();
                } else {
                    row.putValue(JavaValues.stored(columns.get(column), values[value]));
                }
            }
            return row.finish();
        } catch (LockstepException e) {
            throw e.with(Fact.TABLE, table.name());
        }
    }

    private static boolean isIgnored(TypedTable table, int column) {
        Schema schema = table.relation().schema();
        String name = schema.columns().get(column).name();
        return table.omitted().contains(name)
                || (table.altered().contains(name)
                        && !schema.key().orElse(List.of()).contains(column));
    }
}
