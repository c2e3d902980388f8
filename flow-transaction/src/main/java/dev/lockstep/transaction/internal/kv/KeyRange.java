package dev.lockstep.transaction.internal.kv;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The keys from {@code from} up to but without {@code to}, and the direction in which to visit them. */
@SuppressWarnings("ArrayRecordComponent") // The arrays are never modified, and ranges are not compared.
public record KeyRange(byte[] from, byte @Nullable [] to, boolean reverse) {
    static final KeyRange ALL = new KeyRange(new byte[0], null, false);

    public static KeyRange prefix(byte[] prefix) {
        return new KeyRange(prefix, pastPrefix(prefix), false);
    }

    /** The keys that start with a prefix and go on within two bounds, of which the upper may be open. */
    public static KeyRange within(byte[] prefix, byte[] from, byte @Nullable [] to) {
        return new KeyRange(
                Keys.concat(prefix, from), to == null ? pastPrefix(prefix) : Keys.concat(prefix, to), false);
    }

    /** The least key after all that start with a prefix, if there is one. */
    public static byte @Nullable [] pastPrefix(byte[] prefix) {
        for (int length = prefix.length; length > 0; length--) {
            if (prefix[length - 1] != (byte) 0xFF) {
                byte[] bound = Arrays.copyOf(prefix, length);
                bound[length - 1]++;
                return bound;
            }
        }
        return null;
    }

    public KeyRange reversed() {
        return new KeyRange(from, to, !reverse);
    }

    /** What is left to visit after a key. */
    public KeyRange after(byte[] key) {
        return reverse ? new KeyRange(from, key, true) : new KeyRange(Arrays.copyOf(key, key.length + 1), to, false);
    }

    /** Whether a key lies beyond the end towards which the range is visited. */
    boolean endsBefore(byte[] array, int keyStart, int keyEnd) {
        return reverse
                ? Arrays.compareUnsigned(array, keyStart, keyEnd, from, 0, from.length) < 0
                : to != null && Arrays.compareUnsigned(array, keyStart, keyEnd, to, 0, to.length) >= 0;
    }
}
