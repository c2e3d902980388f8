package dev.lockstep.debezium.json.internal;

import dev.lockstep.debezium.json.internal.Clues.Clue;
import dev.lockstep.debezium.json.internal.ConnectorSettings.Binary;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.util.Base64;
import java.util.HexFormat;

/** Reads bytes from any form that {@code binary.handling.mode} gives them. */
final class BytesDecoder {
    private BytesDecoder() {}

    static byte[] decode(JsonValue value, Encoding encoding, Clues clues) {
        Span text = value.string();
        if (encoding.form() != Encoding.Form.BYTES && isMeantAsHex(value, text, clues)) {
            try {
                return HexFormat.of().parseHex(text.toString());
            } catch (IllegalArgumentException e) {
                throw notBytes(value);
            }
        }
        boolean isUrlSafe = text.contains('-') || text.contains('_');
        byte[] bytes = text.decodeWith(isUrlSafe ? Base64.getUrlDecoder() : Base64.getDecoder());
        if (bytes == null) {
            throw notBytes(value);
        }
        if (!isHex(text)) {
            clues.note(Clue.BYTES_IN_BASE64);
        }
        return bytes;
    }

    private static LockstepException notBytes(JsonValue value) {
        return ErrorCode.VALUE_INVALID.error(value + " is not bytes as binary.handling.mode writes them");
    }

    /**
     * A string such as "abcd" is valid as hex and as base64. One setting covers all columns, so earlier strings can settle it.
     */
    private static boolean isMeantAsHex(JsonValue value, Span text, Clues clues) {
        Binary stated = clues.settings().binary();
        if (stated != Binary.UNSTATED) {
            return stated == Binary.HEX;
        }
        if (text.length() == 0 || !isHex(text)) {
            return false;
        }
        if (text.length() % 4 != 0) {
            clues.note(Clue.BYTES_IN_HEX);
        } else if (clues.has(Clue.BYTES_IN_HEX) == clues.has(Clue.BYTES_IN_BASE64)) {
            throw new AmbiguousValue(
                    value + " is both base64 and hex; say which with --debezium binary.handling.mode=bytes or =hex");
        }
        return clues.has(Clue.BYTES_IN_HEX);
    }

    private static boolean isHex(Span text) {
        for (int i = 0; i < text.length(); i++) {
            if (!text.isDigitAt(i) && (text.at(i) < 'a' || text.at(i) > 'f')) {
                return false;
            }
        }
        return text.length() % 2 == 0;
    }
}
