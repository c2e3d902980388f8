package dev.lockstep.debezium.json.internal.value;

import dev.lockstep.debezium.json.internal.scan.JsonValue;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.IsoDateTime;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Numerics;
import dev.lockstep.format.internal.type.Type;

/**
 * The fast path from a plain JSON value to a cell of one column. It takes only values that are valid, unambiguous and need no
 * rounding, and writes what {@link CellDecoder} would.
 */
final class PlainCellDecoder {
    private enum Form {
        NUMBER,
        TEXT,
        DATE,
        NONE
    }

    private final Form form;
    private final boolean isDecimal;
    private final int scale;

    /** The greatest magnitude of a number, or the most characters of a text. */
    private final long limit;

    PlainCellDecoder(Type type) {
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

    /** Gives false, and writes nothing, if the value needs {@link CellDecoder}. */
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

    /** Text that starts with an underscore takes the slow path, since it may be the placeholder of an unchanged value. */
    private boolean writeText(JsonValue value, RowWriter row) {
        int length = value.plainLength();
        if (length == JsonValue.NOT_PLAIN || length > limit || value.hasAt(0, '_')) {
            return false;
        }
        value.writePlainText(row);
        return true;
    }

    private static boolean writeDate(JsonValue value, RowWriter row) {
        long day = value.plainDay();
        if (day == IsoDateTime.NO_MATCH) {
            return false;
        }
        row.putLong(day);
        return true;
    }
}
