package dev.lockstep.format.internal.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.UUID;

/** The text of a uuid, whose value is its 16 bytes. */
public final class Uuids {
    private static final int BYTES = 16;

    private Uuids() {}

    /** Takes what PostgreSQL does: 32 hex digits, with a hyphen after any group of four, and perhaps in braces. */
    public static byte[] parse(byte[] text, int from, int to) {
        int braces = to - from > 1 && text[from] == '{' && text[to - 1] == '}' ? 1 : 0;
        int end = to - braces;
        int at = from + braces;
        byte[] uuid = new byte[BYTES];
        int count = 0;
        while (count < BYTES && at + 1 < end && HexFormat.isHexDigit(text[at]) && HexFormat.isHexDigit(text[at + 1])) {
            uuid[count++] = (byte) (HexFormat.fromHexDigit(text[at]) << 4 | HexFormat.fromHexDigit(text[at + 1]));
            at += 2;
            at += count % 2 == 0 && count < BYTES && at < end && text[at] == '-' ? 1 : 0;
        }
        if (count < BYTES || at != end) {
            throw Kind.UUID.invalidInput(new String(text, from, to - from, UTF_8));
        }
        return uuid;
    }

    static String format(byte[] uuid) {
        ByteBuffer bytes = ByteBuffer.wrap(uuid);
        return new UUID(bytes.getLong(), bytes.getLong()).toString();
    }
}
