package dev.lockstep.debezium.json.internal.scan;

import java.util.Arrays;
import java.util.function.IntPredicate;

/**
 * A piece of valid JSON in which some digits may change. Text that matches it is valid too, and has every value at the same
 * offset, so comparing eight bytes at a time replaces scanning it. Only a number with a leading zero can match and be invalid.
 */
public final class JsonTemplate {
    private final long[] words;
    /** All ones in each byte that must stay as it is, and in each that must be a digit. */
    private final long[] fixed;

    private final long[] digits;
    private final int length;

    /** {@code mayChange} is asked for each digit, by its offset from {@code from}. */
    public JsonTemplate(byte[] line, int from, int to, IntPredicate mayChange) {
        length = to - from;
        words = new long[(length + Long.BYTES - 1) / Long.BYTES];
        fixed = new long[words.length];
        digits = new long[words.length];
        Arrays.setAll(words, word -> JsonScanner.word(line, from + word * Long.BYTES));
        for (int offset = 0; offset < length; offset++) {
            boolean isDigit = line[from + offset] >= '0' && line[from + offset] <= '9';
            long[] mask = isDigit && mayChange.test(offset) ? digits : fixed;
            mask[offset / Long.BYTES] |= 0xFFL << (offset % Long.BYTES * Byte.SIZE);
        }
    }

    public int length() {
        return length;
    }

    /** Stops at the first difference. The line's newline is one, so this never reads more than a word past the line. */
    public boolean matches(byte[] line, int offset) {
        for (int i = 0; i < words.length; i++) {
            long word = JsonScanner.word(line, offset + i * Long.BYTES);
            if ((((word ^ words[i]) & fixed[i]) | (JsonScanner.nonDigits(word) & digits[i])) != 0) {
                return false;
            }
        }
        return true;
    }
}
