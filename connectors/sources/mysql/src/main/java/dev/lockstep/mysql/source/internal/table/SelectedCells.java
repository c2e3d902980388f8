package dev.lockstep.mysql.source.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.type.IsoDateTime;
import dev.lockstep.format.internal.type.Temporals;
import dev.lockstep.format.internal.type.Uuids;
import dev.lockstep.mysql.ddl.internal.MySqlColumn;
import dev.lockstep.mysql.ddl.internal.MySqlTypeFamily;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Decodes a column's values from a SELECT. Each arrives as text or bytes, so that the driver converts none. */
final class SelectedCells {
    private static final String ZERO_DATETIME = "0000-00-00 00:00:00.000000";

    private SelectedCells() {}

    static String expressionOf(MySqlColumn column) {
        String name = TokenCursor.quote(column.name());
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
        if (column.family() != MySqlTypeFamily.JSON) {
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
            case DATE -> {
                long micros = IsoDateTime.timestamp(cell, 0, cell.length);
                yield micros == IsoDateTime.NO_MATCH
                        ? new CellValues.Undecodable(text(cell))
                        : (Object) Temporals.dateOf(micros);
            }
            case DATETIME, TIMESTAMP -> {
                long micros = IsoDateTime.timestamp(cell, 0, cell.length);
                // The log's decoder prints an invalid one with all six digits, and the two must agree.
                yield micros == IsoDateTime.NO_MATCH
                        ? new CellValues.Undecodable(text(cell) + ZERO_DATETIME.substring(cell.length))
                        : (Object) micros;
            }
            case TIME -> CellValues.interval(IsoDateTime.duration(cell, 0, cell.length));
            case ENUM -> CellValues.label(Long.parseLong(text(cell)));
            case JSON, JSON_TEXT -> CellValues.json(text(cell));
            case UUID -> Uuids.parse(cell, 0, cell.length);
        };
    }

    private static String text(byte[] cell) {
        return new String(cell, UTF_8);
    }
}
