package dev.lockstep.format.internal.row;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Checks UTF-8 without decoding it. */
final class Utf8 {
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final int MALFORMED = 0;

    private Utf8() {}

    /** Whether the bytes are whole characters in their shortest forms, with no surrogate among them. */
    static boolean isWellFormed(byte[] text, int from, int to) {
        int at = from;
        while (to - at >= Long.BYTES && ((long) LONG.get(text, at) & HIGH_BITS) == 0) {
            at += Long.BYTES;
        }
        while (at < to) {
            int length = text[at] >= 0 ? 1 : sequenceLength(text, at, to);
            if (length == MALFORMED) {
                return false;
            }
            at += length;
        }
        return true;
    }

    private static int sequenceLength(byte[] text, int at, int to) {
        int lead = text[at] & 0xFF;
        int length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
        if (lead < 0xC2 || lead > 0xF4 || length > to - at) {
            return MALFORMED;
        }
        int codePoint = lead & (0x7F >> length);
        for (int i = 1; i < length; i++) {
            if ((text[at + i] & 0xC0) != 0x80) {
                return MALFORMED;
            }
            codePoint = codePoint << 6 | (text[at + i] & 0x3F);
        }
        int shortest = codePoint < 0x800 ? 2 : codePoint < Character.MIN_SUPPLEMENTARY_CODE_POINT ? 3 : 4;
        boolean isSurrogate = codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE;
        return length == shortest && !isSurrogate && codePoint <= Character.MAX_CODE_POINT ? length : MALFORMED;
    }
}
