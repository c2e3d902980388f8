package dev.lockstep.format.internal.type;

import java.util.Arrays;

/** Cuts and pads UTF-8 by characters, as {@code varchar(n)} and {@code char(n)} do. */
public final class Characters {
    private Characters() {}

    /** The number of bytes before the trailing blanks. */
    public static int unpaddedLength(byte[] text) {
        int end = text.length;
        while (end > 0 && text[end - 1] == ' ') {
            end--;
        }
        return end;
    }

    /** A {@code char(n)} as text, which has lost its trailing blanks. */
    public static byte[] unpadded(byte[] text) {
        int length = unpaddedLength(text);
        return length == text.length ? text : Arrays.copyOf(text, length);
    }

    static byte[] first(byte[] text, int count) {
        int characters = 0;
        for (int i = 0; i < text.length; i++) {
            if (startsCharacter(text[i]) && characters++ == count) {
                return Arrays.copyOf(text, i);
            }
        }
        return text;
    }

    static byte[] exactly(byte[] text, int count) {
        int blanks = count;
        for (byte unit : text) {
            blanks -= startsCharacter(unit) ? 1 : 0;
        }
        if (blanks <= 0) {
            return first(text, count);
        }
        byte[] padded = Arrays.copyOf(text, text.length + blanks);
        Arrays.fill(padded, text.length, padded.length, (byte) ' ');
        return padded;
    }

    private static boolean startsCharacter(byte unit) {
        return (unit & 0xC0) != 0x80;
    }
}
