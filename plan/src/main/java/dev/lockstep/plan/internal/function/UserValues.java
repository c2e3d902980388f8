package dev.lockstep.plan.internal.function;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.delivery.JavaValues;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.spi.function.SqlColumn;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Converts between the types and values of users' code and the engine's own. */
public final class UserValues {
    private static final String ARRAY_SUFFIX = "[]";

    private UserValues() {}

    /** Refuses two columns of one name. */
    public static List<Column> columns(List<SqlColumn> declared) {
        if (declared.stream()
                        .map(column -> requireNonNull(column.name(), "a column has no name"))
                        .distinct()
                        .count()
                < declared.size()) {
            throw new IllegalArgumentException("two columns have the same name among "
                    + declared.stream().map(SqlColumn::name).toList());
        }
        return declared.stream()
                .map(column -> new Column(column.name(), type(column.type().name()), true))
                .toList();
    }

    private static Type type(String name) {
        return name.endsWith(ARRAY_SUFFIX)
                ? Type.arrayOf(type(name.substring(0, name.length() - ARRAY_SUFFIX.length())))
                : Type.of(Stream.of(Kind.values())
                        .filter(kind -> kind.sqlName().equals(name))
                        .findAny()
                        .orElseThrow());
    }

    /** What turns encoded rows of these columns into the rows that users see. */
    public static SchemaColumns rowsOf(List<Column> columns) {
        return new SchemaColumns(new Schema(columns, Optional.empty()));
    }

    /** The values of a variadic argument. Java passes a lone null as a null array, which stands for one null here. */
    public static List<@Nullable Object> listOf(@Nullable Object @Nullable [] values) {
        return values == null ? Collections.singletonList(null) : Arrays.asList(values);
    }

    /** Encodes a value for each column. */
    public static byte[] encode(List<Column> columns, @Nullable Object @Nullable [] values) {
        List<@Nullable Object> given = listOf(values);
        if (given.size() != columns.size()) {
            throw new IllegalArgumentException(given.size() + " values are given for the columns "
                    + columns.stream().map(Column::name).toList());
        }
        RowWriter row = new RowWriter();
        for (int i = 0; i < given.size(); i++) {
            Object value = given.get(i);
            row.putValue(value == null ? null : JavaValues.exact(columns.get(i).type(), value));
        }
        return row.finish();
    }
}
