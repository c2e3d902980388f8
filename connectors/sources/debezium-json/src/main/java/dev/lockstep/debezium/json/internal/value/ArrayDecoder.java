package dev.lockstep.debezium.json.internal.value;

import com.fasterxml.jackson.core.JsonToken;
import dev.lockstep.debezium.json.internal.scan.JsonScanner;
import dev.lockstep.debezium.json.internal.scan.JsonValue;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.ArrayText;
import dev.lockstep.format.internal.type.ArrayValues;
import dev.lockstep.format.internal.type.Type;
import java.util.regex.Pattern;

/**
 * Decodes a JSON array. It refuses the forms that Debezium gives an array of several dimensions, which have lost their values.
 */
final class ArrayDecoder {
    /** Debezium writes each inner array of strings with Java's toString, as in {@code [Ljava.lang.String;@1f2e}. */
    private static final Pattern JAVA_ARRAY = Pattern.compile("\\[+L[\\w.]+;@\\p{XDigit}+");

    private final DecodingContext decoding;
    private final JsonScanner json = new JsonScanner();
    private final JsonValue item = new JsonValue();

    ArrayDecoder(DecodingContext decoding) {
        this.decoding = decoding;
    }

    byte[] decode(JsonValue value, Type type, FieldEncoding encoding) {
        if (value.token() != JsonToken.START_ARRAY) {
            throw value.notOfType(type);
        }
        RowWriter cells = new RowWriter();
        CellDecoder elements = CellDecoder.ofElements(cells, decoding);
        int nulls = 0;
        int count = 0;
        value.rewind(json);
        for (boolean more = json.enter(']'); more; more = json.nextMember(']'), count++) {
            item.read(json);
            if (item.token() == JsonToken.VALUE_NULL) {
                cells.putNull();
                nulls++;
            } else if (item.startsWith('[')
                    && JAVA_ARRAY.matcher(item.string().toString()).matches()) {
                throw ArrayText.unsupportedShape();
            } else {
                elements.decodeOrRefuse(item, type.element(), encoding.element());
            }
        }
        // Debezium writes each inner array of any other type as null.
        if (count > 0 && nulls == count) {
            throw ArrayText.unsupportedShape();
        }
        return ArrayValues.of(type.element(), RowReader.valuesOf(cells.finish()));
    }
}
