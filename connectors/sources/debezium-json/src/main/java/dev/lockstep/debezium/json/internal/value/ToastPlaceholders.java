package dev.lockstep.debezium.json.internal.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.debezium.json.internal.event.SourceBlock;
import dev.lockstep.debezium.json.internal.scan.ByteSpan;
import dev.lockstep.debezium.json.internal.scan.JsonValue;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Recognizes what Debezium sends in place of a large (TOASTed) value that an update did not change. */
final class ToastPlaceholders {
    private static final String WORDS = ConnectorSettings.UNAVAILABLE_VALUE;
    private static final String BASE64 = Base64.getEncoder().encodeToString(WORDS.getBytes(UTF_8));
    private static final ByteSpan AS_TEXT = ByteSpan.of(WORDS);
    private static final ByteSpan AS_BYTES = ByteSpan.of(BASE64);
    private static final ByteSpan AS_HEX = ByteSpan.of(HexFormat.of().formatHex(WORDS.getBytes(UTF_8)));

    /** For the types whose JSON is kept raw: strings, bytes, hstore, and arrays of text, bytes, integers and uuids. */
    private static final List<ByteSpan> AS_JSON = Stream.of(
                    '"' + WORDS + '"',
                    '"' + BASE64 + '"',
                    "\"{\\\"" + WORDS + "\\\":\\\"" + WORDS + "\\\"}\"",
                    "{\"" + WORDS + "\":\"" + WORDS + "\"}",
                    "[\"" + WORDS + "\"]",
                    "[\"" + BASE64 + "\"]",
                    Arrays.toString(WORDS.getBytes(UTF_8)).replace(" ", ""),
                    "[\"b68a35a7-17ad-35b3-af2a-ae46edb4545a\"]")
            .map(ByteSpan::of)
            .toList();

    private ToastPlaceholders() {}

    /** Whether Debezium has no placeholder for the type, and sends null instead. */
    static boolean comesAsNull(Type type, SourceBlock origin) {
        return type.kind() == Kind.ARRAY
                && !origin.release().hasPlaceholderForArrayOf(type.element().kind());
    }

    static boolean isPlaceholder(JsonValue value, Kind kind) {
        return switch (kind) {
            case TEXT, NUMERIC -> value.startsWith('_') && value.string().holdsSameAs(AS_TEXT);
            case BYTEA ->
                (value.startsWith('X') && value.string().holdsSameAs(AS_BYTES))
                        || (value.startsWith('5') && value.string().holdsSameAs(AS_HEX))
                        || (value.startsWith('_') && value.string().holdsSameAs(AS_TEXT));
            case CHAR, JSON, JSONB, ARRAY, OTHER -> isPlaceholder(value.raw(), !value.isString());
            case BOOLEAN,
                    SMALLINT,
                    INTEGER,
                    BIGINT,
                    REAL,
                    DOUBLE,
                    DATE,
                    TIMESTAMP,
                    TIMESTAMPTZ,
                    TIME,
                    INTERVAL,
                    ENUM,
                    UUID -> false;
        };
    }

    private static boolean isPlaceholder(ByteSpan json, boolean mayBeSpaced) {
        for (ByteSpan placeholder : AS_JSON) {
            if (mayBeSpaced ? matchesButForSpaces(json, placeholder) : json.holdsSameAs(placeholder)) {
                return true;
            }
        }
        return false;
    }

    private static boolean matchesButForSpaces(ByteSpan json, ByteSpan placeholder) {
        int matched = 0;
        boolean quoted = false;
        for (int i = 0; i < json.length(); i++) {
            byte next = json.at(i);
            quoted ^= next == '"';
            if ((quoted || next > ' ') && next != placeholder.at(matched++)) {
                return false;
            }
        }
        return matched == placeholder.length();
    }
}
