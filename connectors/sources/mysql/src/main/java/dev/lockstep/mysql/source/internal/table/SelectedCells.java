package dev.lockstep.mysql.source.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.mysql.ddl.internal.Family;
import dev.lockstep.mysql.ddl.internal.MySqlColumn;
import dev.lockstep.mysql.ddl.internal.Words;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A column's values as a SELECT gives them. Each arrives as text or bytes, so that the driver converts none. */
final class SelectedCells {
    private static final int FRACTION_DIGITS = 6;

    private SelectedCells() {}

    static String expressionOf(MySqlColumn column) {
        String name = Words.quote(column.name());
        return switch (column.family()) {
            case CHAR, VARCHAR, TEXT, SET, BINARY, VARBINARY, BLOB, JSON, JSON_TEXT -> name;
            // On its own, a float is printed with only six digits.
            case FLOAT, DOUBLE -> "CAST(" + name + " * 1e0 AS CHAR)";
            case BIT, YEAR, ENUM -> "CAST(CAST(" + name + " AS UNSIGNED) AS CHAR)";
            case INTEGER, DECIMAL, DATE, DATETIME, TIMESTAMP, TIME, UUID, OTHER -> "CAST(" + name + " AS CHAR)";
        };
    }

    /** The driver gives MySQL's JSON only as a string. */
    static byte @Nullable [] read(MySqlColumn column, ResultSet row, int index) throws SQLException {
        if (column.family() != Family.JSON) {
            return row.getBytes(index);
        }
        String document = row.getString(index);
        return document == null ? null : document.getBytes(UTF_8);
    }

    static Object valueOf(MySqlColumn column, byte[] cell) {
        return switch (column.family()) {
            case CHAR, VARCHAR, TEXT, SET, BINARY, VARBINARY, BLOB, OTHER -> cell;
            case INTEGER ->
                column.unsigned()
                        ? CellValues.unsigned(column, Long.parseUnsignedLong(text(cell)))
                        : (Object) Long.parseLong(text(cell));
            case BIT, YEAR -> CellValues.unsigned(column, Long.parseUnsignedLong(text(cell)));
            case DECIMAL -> new BigDecimal(text(cell));
            case FLOAT, DOUBLE -> CellValues.floating(Double.parseDouble(text(cell)));
            case DATE, DATETIME, TIMESTAMP -> CellValues.ofFields(column, fields(cell, 7));
            case TIME -> {
                int[] fields = fields(cell, 4);
                long micros = ((fields[0] * 60L + fields[1]) * 60 + fields[2]) * 1_000_000 + fields[3];
                yield CellValues.interval(cell[0] == '-' ? -micros : micros);
            }
            case ENUM -> CellValues.label(Long.parseLong(text(cell)));
            case JSON, JSON_TEXT -> CellValues.json(text(cell));
            case UUID -> TextForm.parse(Kind.UUID, text(cell));
        };
    }

    private static String text(byte[] cell) {
        return new String(cell, UTF_8);
    }

    /** The numbers in a date or time, of which the last is microseconds. Those that it leaves out are 0. */
    private static int[] fields(byte[] text, int count) {
        int[] fields = new int[count];
        int field = 0;
        int digits = 0;
        for (int i = text[0] == '-' ? 1 : 0; i < text.length; i++) {
            if (Character.isDigit(text[i])) {
                fields[field] = fields[field] * 10 + (text[i] - '0');
                digits++;
            } else {
                field++;
                digits = 0;
            }
        }
        for (; digits < FRACTION_DIGITS; digits++) {
            fields[count - 1] *= 10;
        }
        return fields;
    }
}
