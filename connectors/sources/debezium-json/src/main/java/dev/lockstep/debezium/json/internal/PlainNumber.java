package dev.lockstep.debezium.json.internal;

import dev.lockstep.format.internal.type.Numerics;

/** Reads the numbers that make up nearly all input, those of up to 18 digits with no exponent, without allocating. */
final class PlainNumber {
    private long unscaled;
    private int scale;

    /** Tells whether the text is such a number. If so, this holds its value. */
    boolean read(Span text) {
        int first = text.at(0) == '-' ? 1 : 0;
        int point = -1;
        long value = 0;
        for (int i = first; i < text.length(); i++) {
            int digit = text.at(i) - '0';
            if (digit >= 0 && digit <= 9) {
                value = value * 10 + digit;
            } else if (text.at(i) == '.' && point < 0) {
                point = i;
            } else {
                return false;
            }
        }
        unscaled = first == 0 ? value : -value;
        scale = point < 0 ? 0 : text.length() - point - 1;
        int digits = text.length() - first - (point < 0 ? 0 : 1);
        return digits > 0 && digits <= Numerics.LONG_DIGITS;
    }

    long unscaled() {
        return unscaled;
    }

    int scale() {
        return scale;
    }
}
