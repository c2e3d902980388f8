package dev.lockstep.debezium.json.internal;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.lockstep.format.internal.error.ErrorCode;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A field of the envelope, as text. It mostly repeats from line to line, and then no new string is made. */
final class TextField {
    private String last = "";
    private boolean present;

    void clear() {
        present = false;
    }

    void read(JsonParser json) throws IOException {
        JsonToken token = json.currentToken();
        if (token == JsonToken.VALUE_NULL) {
            return;
        }
        if (!token.isScalarValue()) {
            throw ErrorCode.EVENT_MALFORMED.error(json.currentName() + " must not be an object or an array");
        }
        if (!repeats(json.getTextCharacters(), json.getTextOffset(), json.getTextLength())) {
            last = json.getText();
        }
        present = !last.isEmpty();
    }

    private boolean repeats(char[] text, int offset, int length) {
        if (length != last.length()) {
            return false;
        }
        for (int i = 0; i < length; i++) {
            if (text[offset + i] != last.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    /** Null where the field is absent, null or empty. */
    @Nullable
    String text() {
        return present ? last : null;
    }
}
