package dev.lockstep.debezium.json.internal;

import java.util.Base64;
import java.util.stream.IntStream;

/** Padded base64, in which Kafka Connect writes bytes and the unscaled values of decimals. */
final class Base64Text {
    /** The longest text that {@link #decodeInteger} takes: six bytes. */
    static final int SHORT_LENGTH = 8;

    private static final String ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    private static final int[] SEXTETS =
            IntStream.range(0, 256).map(ALPHABET::indexOf).toArray();

    private Base64Text() {}

    static boolean matches(Span text) {
        int all = 0;
        for (int i = unpaddedLength(text) - 1; i >= 0; i--) {
            all |= SEXTETS[text.at(i) & 0xFF];
        }
        return all >= 0 && text.length() % 4 == 0;
    }

    static byte[] decode(Span text) {
        return Base64.getDecoder().decode(text.toArray());
    }

    /** The bytes of a short text that matches and is not empty, as a big-endian integer in two's complement. */
    static long decodeInteger(Span text) {
        int length = unpaddedLength(text);
        long bits = 0;
        for (int i = 0; i < length; i++) {
            bits = bits << 6 | SEXTETS[text.at(i)];
        }
        int wholeBytes = length * 6 / Byte.SIZE;
        return bits << (Long.SIZE - length * 6) >> (Long.SIZE - wholeBytes * Byte.SIZE);
    }

    private static int unpaddedLength(Span text) {
        int length = text.length();
        if (length < 2 || text.at(length - 1) != '=') {
            return length;
        }
        return text.at(length - 2) == '=' ? length - 2 : length - 1;
    }
}
