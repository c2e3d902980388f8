package dev.lockstep.format.internal.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.UUID;
import java.util.stream.IntStream;

/** The text of a uuid, whose value is its 16 bytes. */
public final class Uuids {
    private static final int BYTES = 16;

    /** By byte, its value as a hex digit, or -1. One look-up both checks and converts. */
    private static final int[] DIGITS = IntStream.range(0, 256)
            .map(unit -> HexFormat.isHexDigit(unit) ? HexFormat.fromHexDigit(unit) : -1)
            .toArray();

    private Uuids() {}

    /** Takes what PostgreSQL does: 32 hex digits, with a hyphen after any group of four, and perhaps in braces. */
    public static byte[] parse(byte[] text, int from, int to) {
        int braces = to - from > 1 && text[from] == '{' && text[to - 1] == '}' ? 1 : 0;
        int end = to - braces;
        int at = from + braces;
        byte[] uuid = new byte[BYTES];
        int count = 0;
        while (count < BYTES && at + 1 < end) {
            int pair = DIGITS[text[at] & 0xFF] << 4 | DIGITS[text[at + 1] & 0xFF];
            if (pair < 0) {
                break;
            }
            uuid[count++] = (byte) pair;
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
