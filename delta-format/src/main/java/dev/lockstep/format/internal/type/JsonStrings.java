package dev.lockstep.format.internal.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.HexFormat;

/** The strings within a jsonb, which escape only quotes, backslashes and control characters. */
public final class JsonStrings {
    private static final String ESCAPED = "\"\\\b\f\n\r\t";
    private static final String ESCAPES = "\"\\bfnrt";

    private JsonStrings() {}

    /** The JSON string of some UTF-8. */
    public static byte[] quote(byte[] text) {
        ByteArrayOutputStream out = new ByteArrayOutputStream(text.length + 2);
        out.write('"');
        int plainFrom = 0;
        for (int at = 0; at < text.length; at++) {
            byte next = text[at];
            if (next == '"' || next == '\\' || (next >= 0 && next < ' ')) {
                int known = ESCAPED.indexOf(next);
                String escape = known >= 0
                        ? "\\" + ESCAPES.charAt(known)
                        : "\\u00" + HexFormat.of().toHexDigits(next);
                out.write(text, plainFrom, at - plainFrom);
                out.writeBytes(escape.getBytes(UTF_8));
                plainFrom = at + 1;
            }
        }
        out.write(text, plainFrom, text.length - plainFrom);
        out.write('"');
        return out.toByteArray();
    }

    /** The contents of the string that lies between two offsets, with its quotes. */
    public static byte[] unquote(byte[] json, int from, int to) {
        byte[] text = new byte[to - from - 2];
        int length = 0;
        int at = from + 1;
        while (at < to - 1) {
            if (json[at] != '\\') {
                text[length++] = json[at++];
            } else if (json[at + 1] == 'u') {
                text[length++] =
                        (byte) (HexFormat.fromHexDigit(json[at + 4]) * 16 + HexFormat.fromHexDigit(json[at + 5]));
                at += 6;
            } else {
                text[length++] = (byte) ESCAPED.charAt(ESCAPES.indexOf(json[at + 1]));
                at += 2;
            }
        }
        return length == text.length ? text : Arrays.copyOf(text, length);
    }

    /** The offset after the string whose opening quote is at {@code start}. */
    public static int end(byte[] json, int start) {
        int at = start + 1;
        while (json[at] != '"') {
            at += json[at] == '\\' ? 2 : 1;
        }
        return at + 1;
    }
}
