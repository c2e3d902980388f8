package dev.lockstep.debezium.json.internal;

import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Numerics;
import dev.lockstep.format.internal.type.Type;
import java.time.Month;
import java.time.Year;

/**
 * The short way from a plain value to a cell of one column. It takes only what needs no rounding, no choice and no
 * complaint, and writes what {@link CellDecoder} would.
 */
final class PlainCell {
    private enum Form {
        NUMBER,
        TEXT,
        DATE,
        NONE
    }

    private static final int DAYS_BEFORE_1970 = 719_468;

    private final Form form;
    private final boolean isDecimal;
    private final int scale;

    /** The greatest magnitude of a number, or the most characters of a text. */
    private final long limit;

    PlainCell(Type type) {
        boolean isLimited = type.precision() != Type.UNLIMITED;
        Kind kind = type.kind();
        isDecimal = kind == Kind.NUMERIC;
        scale = isDecimal ? type.scale() : 0;
        if (kind == Kind.SMALLINT || kind == Kind.INTEGER || kind == Kind.BIGINT) {
            form = Form.NUMBER;
            limit = kind == Kind.SMALLINT ? Short.MAX_VALUE : kind == Kind.INTEGER ? Integer.MAX_VALUE : Long.MAX_VALUE;
        } else if (isDecimal && isLimited && scale >= 0 && !type.equals(DecimalDecoder.UNSIGNED_LONG)) {
            form = Form.NUMBER;
            limit = Numerics.powerOfTen(Math.min(type.precision(), Numerics.LONG_DIGITS)) - 1;
        } else {
            form = kind == Kind.TEXT ? Form.TEXT : kind == Kind.DATE ? Form.DATE : Form.NONE;
            limit = isLimited ? type.precision() : Long.MAX_VALUE;
        }
    }

    /** Writes nothing, and says so, if the value must go the long way. */
    boolean write(JsonValue value, RowWriter row) {
        return form == Form.NUMBER
                ? writeNumber(value, row)
                : form == Form.TEXT ? writeText(value, row) : form == Form.DATE && writeDate(value, row);
    }

    private boolean writeNumber(JsonValue value, RowWriter row) {
        if (value.scale() != scale || Math.abs(value.unscaled()) > limit) {
            return false;
        } else if (isDecimal) {
            row.putDecimal(value.unscaled(), scale);
        } else {
            row.putLong(value.unscaled());
        }
        return true;
    }

    /** The placeholder of an unchanged value starts with an underscore. */
    private boolean writeText(JsonValue value, RowWriter row) {
        int length = value.plainLength();
        if (length == JsonValue.NOT_PLAIN || length > limit || value.hasAt(0, '_')) {
            return false;
        }
        value.writePlainText(row);
        return true;
    }

    private static boolean writeDate(JsonValue value, RowWriter row) {
        if (value.plainLength() != "yyyy-mm-dd".length() || !value.hasAt(4, '-') || !value.hasAt(7, '-')) {
            return false;
        }
        int year = value.digitAt(0) * 1000 + value.digitAt(1) * 100 + value.digitAt(2) * 10 + value.digitAt(3);
        int month = value.digitAt(5) * 10 + value.digitAt(6);
        int day = value.digitAt(8) * 10 + value.digitAt(9);
        if (year < 1
                || month < 1
                || month > 12
                || day < 1
                || (day > 28 && day > Month.of(month).length(Year.isLeap(year)))) {
            return false;
        }
        // In years that start in March, the leap day comes last and the months' lengths repeat every five.
        int months = year * 12 + month - 3;
        int years = months / 12;
        row.putLong(365L * years
                + years / 4
                - years / 100
                + years / 400
                + (153 * (months % 12) + 2) / 5
                + day
                - 1
                - DAYS_BEFORE_1970);
        return true;
    }
}
