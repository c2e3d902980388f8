package dev.lockstep.debezium.json.internal;

import com.fasterxml.jackson.core.JsonToken;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.ArrayText;
import dev.lockstep.format.internal.type.ArrayValues;
import dev.lockstep.format.internal.type.Type;
import java.util.regex.Pattern;

/** Reads a JSON array as an array, and refuses what Debezium makes of one with several dimensions. */
final class ArrayDecoder {
    /** Each inner array of strings comes as Java's name for it. */
    private static final Pattern JAVA_ARRAY = Pattern.compile("\\[+L[\\w.]+;@\\p{XDigit}+");

    private final Clues clues;
    private final JsonScanner json = new JsonScanner();
    private final JsonValue item = new JsonValue();

    ArrayDecoder(Clues clues) {
        this.clues = clues;
    }

    byte[] decode(JsonValue value, Type type, Encoding encoding) {
        if (value.token() != JsonToken.START_ARRAY) {
            throw value.isNo(type);
        }
        RowWriter cells = new RowWriter();
        CellDecoder elements = CellDecoder.ofElements(cells, clues);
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
        // Each inner array of other types comes as null.
        if (count > 0 && nulls == count) {
            throw ArrayText.unsupportedShape();
        }
        return ArrayValues.of(type.element(), RowReader.valuesOf(cells.finish()));
    }
}
