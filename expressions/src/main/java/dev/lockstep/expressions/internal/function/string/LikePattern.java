package dev.lockstep.expressions.internal.function.string;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.expressions.internal.collation.Letters;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.row.ByteKey;
import dev.lockstep.format.internal.row.ByteSink;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** LIKE on UTF-8 bytes. Only the last {@code %} is ever retried, so no pattern takes exponential time. */
final class LikePattern {
    private static final byte ESCAPE = '\\';

    private LikePattern() {}

    /** Under an order that calls different characters equal, each is first replaced by the first such one in the pattern. */
    static boolean matches(byte[] text, byte[] pattern, TextOrder order) {
        if (order.isCodePoint()) {
            return matches(text, pattern);
        }
        Map<ByteKey, Integer> firsts = new HashMap<>();
        StringBuilder folded = new StringBuilder();
        boolean escaped = false;
        for (int character : new String(pattern, UTF_8).codePoints().toArray()) {
            if (escaped || (character != '%' && character != '_' && character != ESCAPE)) {
                folded.append(escaped ? "" : "\\")
                        .appendCodePoint(firsts.computeIfAbsent(order.weightOf(character), unused -> character));
            } else {
                folded.appendCodePoint(character);
            }
            escaped = !escaped && character == ESCAPE;
        }
        String subject = Letters.map(
                new String(text, UTF_8), character -> firsts.getOrDefault(order.weightOf(character), character));
        return matches(subject.getBytes(UTF_8), folded.toString().getBytes(UTF_8));
    }

    private static boolean matches(byte[] text, byte[] pattern) {
        int t = 0;
        int p = 0;
        int retryText = 0;
        int retryPattern = -1;
        while (t < text.length) {
            if (p < pattern.length && pattern[p] == '%') {
                retryPattern = ++p;
                retryText = t;
            } else if (p < pattern.length && pattern[p] == '_') {
                t = nextCharacter(text, t);
                p++;
            } else if (p < pattern.length && pattern[literalAt(pattern, p)] == text[t]) {
                p = literalAt(pattern, p) + 1;
                t++;
            } else if (retryPattern >= 0) {
                retryText = nextCharacter(text, retryText);
                t = retryText;
                p = retryPattern;
            } else {
                return false;
            }
        }
        while (p < pattern.length && pattern[p] == '%') {
            p++;
        }
        return p == pattern.length;
    }

    /** Rewrites a pattern that has its own ESCAPE character, or none, to use the backslash. */
    static byte[] withStandardEscape(byte[] pattern, byte[] escape) {
        if (escape.length > 0 && nextCharacter(escape, 0) != escape.length) {
            throw ErrorCode.VALUE_INVALID.error("invalid escape string: it must be empty or one character");
        }
        ByteSink standard = new ByteSink();
        boolean escaped = false;
        for (int p = 0; p < pattern.length; p = nextCharacter(pattern, p)) {
            int end = nextCharacter(pattern, p);
            boolean isEscape = !escaped && Arrays.equals(pattern, p, end, escape, 0, escape.length);
            if (isEscape || (!escaped && pattern[p] == ESCAPE)) {
                standard.putByte(ESCAPE);
            }
            if (!isEscape) {
                standard.putRaw(pattern, p, end - p);
            }
            escaped = isEscape;
        }
        return standard.take();
    }

    private static int literalAt(byte[] pattern, int p) {
        if (pattern[p] != ESCAPE) {
            return p;
        }
        if (p + 1 == pattern.length) {
            throw ErrorCode.VALUE_INVALID.error("LIKE pattern must not end with escape character");
        }
        return p + 1;
    }

    private static int nextCharacter(byte[] text, int at) {
        int next = at + 1;
        while (next < text.length && (text[next] & 0xC0) == 0x80) {
            next++;
        }
        return next;
    }
}
