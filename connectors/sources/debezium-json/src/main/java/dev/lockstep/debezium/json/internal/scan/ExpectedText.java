package dev.lockstep.debezium.json.internal.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Text that the scanner expects next. Up to 24 bytes of it are compared as three longs, without a branch. */
public final class ExpectedText {
    static final int WORD_BYTES = 3 * Long.BYTES;

    private final byte[] bytes;
    private final int length;
    private final long first;
    private final long second;
    private final long third;
    private final long firstMask;
    private final long secondMask;
    private final long thirdMask;

    public ExpectedText(String text) {
        bytes = text.getBytes(UTF_8);
        length = bytes.length;
        byte[] padded = Arrays.copyOf(bytes, WORD_BYTES);
        byte[] mask = new byte[WORD_BYTES];
        Arrays.fill(mask, 0, Math.min(length, WORD_BYTES), (byte) 0xFF);
        first = JsonScanner.word(padded, 0);
        second = JsonScanner.word(padded, Long.BYTES);
        third = JsonScanner.word(padded, 2 * Long.BYTES);
        firstMask = JsonScanner.word(mask, 0);
        secondMask = JsonScanner.word(mask, Long.BYTES);
        thirdMask = JsonScanner.word(mask, 2 * Long.BYTES);
    }

    public int length() {
        return length;
    }

    /** The line must have {@link #WORD_BYTES} from the offset on. */
    public boolean isAt(byte[] line, int offset) {
        long difference = ((JsonScanner.word(line, offset) ^ first) & firstMask)
                | ((JsonScanner.word(line, offset + Long.BYTES) ^ second) & secondMask)
                | ((JsonScanner.word(line, offset + 2 * Long.BYTES) ^ third) & thirdMask);
        return difference == 0 && (length <= WORD_BYTES || isWholeAt(line, offset));
    }

    private boolean isWholeAt(byte[] line, int offset) {
        return Arrays.equals(line, offset, Math.min(offset + length, line.length), bytes, 0, length);
    }
}
