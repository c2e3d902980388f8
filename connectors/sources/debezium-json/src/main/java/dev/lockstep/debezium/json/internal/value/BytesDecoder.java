package dev.lockstep.debezium.json.internal.value;

import dev.lockstep.debezium.json.internal.event.ConnectorSettings.Binary;
import dev.lockstep.debezium.json.internal.scan.ByteSpan;
import dev.lockstep.debezium.json.internal.scan.JsonValue;
import dev.lockstep.debezium.json.internal.value.DecodingContext.Observation;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.util.Base64;
import java.util.HexFormat;

/** Reads bytes from any form that {@code binary.handling.mode} gives them. */
final class BytesDecoder {
    private BytesDecoder() {}

    static byte[] decode(JsonValue value, FieldEncoding encoding, DecodingContext decoding) {
        ByteSpan text = value.string();
        if (encoding.form() != FieldEncoding.Form.BYTES && isMeantAsHex(value, text, decoding)) {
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
            decoding.note(Observation.BYTES_IN_BASE64);
        }
        return bytes;
    }

    private static LockstepException notBytes(JsonValue value) {
        return ErrorCode.VALUE_INVALID.error(value + " is not bytes as binary.handling.mode writes them");
    }

    /**
     * A string such as "abcd" is valid as hex and as base64. One setting covers all columns, so earlier strings can settle it.
     */
    private static boolean isMeantAsHex(JsonValue value, ByteSpan text, DecodingContext decoding) {
        Binary stated = decoding.settings().binary();
        if (stated != Binary.UNSTATED) {
            return stated == Binary.HEX;
        }
        if (text.length() == 0 || !isHex(text)) {
            return false;
        }
        if (text.length() % 4 != 0) {
            decoding.note(Observation.BYTES_IN_HEX);
        } else if (decoding.has(Observation.BYTES_IN_HEX) == decoding.has(Observation.BYTES_IN_BASE64)) {
            throw new AmbiguousValueException(
                    value + " is both base64 and hex; say which with --debezium binary.handling.mode=bytes or =hex");
        }
        return decoding.has(Observation.BYTES_IN_HEX);
    }

    private static boolean isHex(ByteSpan text) {
        for (int i = 0; i < text.length(); i++) {
            if (!text.isDigitAt(i) && (text.at(i) < 'a' || text.at(i) > 'f')) {
                return false;
            }
        }
        return text.length() % 2 == 0;
    }
}
