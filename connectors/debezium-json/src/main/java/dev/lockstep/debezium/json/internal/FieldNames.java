package dev.lockstep.debezium.json.internal;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads field names by guessing that each is followed by the one that followed it last time. Events repeat their
 * shape, and the parser confirms a guess faster than it hashes a name. Equal names give the same string.
 */
final class FieldNames {
    private static final int MAX_REMEMBERED = 4096;

    private static final class Name {
        final SerializedString text;

        @Nullable
        Name successor;

        Name(String text) {
            this.text = new SerializedString(text);
        }
    }

    private final Map<String, Name> remembered = new HashMap<>();
    private final Name start = new Name("");
    private Name previous = start;

    /** Moves into the object at whose start the parser stands, as {@link #next} moves on. */
    @Nullable
    String first(JsonParser json) throws IOException {
        previous = start;
        return next(json);
    }

    /** Moves to the first token of the next field's value, and gives the field's name, or null at the object's end. */
    @Nullable
    String next(JsonParser json) throws IOException {
        Name name = previous.successor;
        if (name == null || !json.nextFieldName(name.text)) {
            if (name == null) {
                json.nextToken();
            }
            if (!json.hasToken(JsonToken.FIELD_NAME)) {
                return null;
            }
            name = learn(json.currentName());
        }
        previous = name;
        json.nextToken();
        return name.text.getValue();
    }

    private Name learn(String text) {
        if (remembered.size() == MAX_REMEMBERED) {
            remembered.values().forEach(name -> name.successor = null);
            remembered.clear();
        }
        Name name = remembered.computeIfAbsent(text, Name::new);
        previous.successor = name;
        return name;
    }
}
