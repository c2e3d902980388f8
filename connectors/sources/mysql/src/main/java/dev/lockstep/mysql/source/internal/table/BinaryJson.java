package dev.lockstep.mysql.source.internal.table;

import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import com.github.shyiko.mysql.binlog.event.deserialization.json.JsonBinary;
import com.github.shyiko.mysql.binlog.event.deserialization.json.JsonStringFormatter;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.TextForm;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.Locale;

/** Writes MySQL's binary JSON with the scalars that the server prints. Debezium's own text differs in doubles, times and blobs. */
final class BinaryJson extends JsonStringFormatter {
    /** From here on, the server prints a whole number with an exponent and not with ".0". */
    private static final double EXPONENT_FROM = 1e15;

    private static final Base64.Encoder BASE64 = Base64.getMimeEncoder(76, new byte[] {'\n'});

    private BinaryJson() {}

    static String textOf(byte[] document) {
        // It is what the rows have that were there when a NOT NULL column was added.
        if (document.length == 0) {
            return "null";
        }
        BinaryJson text = new BinaryJson();
        try {
            JsonBinary.parse(document, text);
        } catch (IOException e) {
            throw ErrorCode.SCHEMA_CHANGED.error("a JSON value cannot be decoded: " + e.getMessage(), e);
        }
        return text.getString();
    }

    @Override
    public void value(double number) {
        BigDecimal shortest = new BigDecimal(TextForm.format(Kind.DOUBLE, number));
        value(shortest.scale() <= 0 && Math.abs(number) < EXPONENT_FROM ? shortest.setScale(1) : shortest);
    }

    @Override
    public void valueDatetime(int year, int month, int day, int hour, int minute, int second, int micros) {
        value(String.format(
                Locale.ROOT, "%04d-%02d-%02d %02d:%02d:%02d.%06d", year, month, day, hour, minute, second, micros));
    }

    @Override
    public void valueTime(int hour, int minute, int second, int micros) {
        value(String.format(
                Locale.ROOT, "%s%02d:%02d:%02d.%06d", hour < 0 ? "-" : "", Math.abs(hour), minute, second, micros));
    }

    @Override
    public void valueOpaque(ColumnType type, byte[] bytes) {
        value("base64:type" + type.getCode() + ":" + BASE64.encodeToString(bytes));
    }
}
