package dev.lockstep.format.internal.delta;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.util.HexFormat;
import org.apache.commons.codec.digest.MurmurHash3;

/** A 128-bit hash, or a sum of them modulo 2^128. It detects accidents, not forgery. */
public record Digest(long high, long low) {
    public static final Digest ZERO = new Digest(0, 0);

    /** A seed below 16 hashes that many zero bytes to zero, so that a row of that many nulls would not count. */
    private static final int SEED = 16;

    /** MurmurHash3 x64 128, with its first half as the high one. */
    public static Digest of(byte[] bytes) {
        long[] hash = MurmurHash3.hash128x64(bytes, 0, bytes.length, SEED);
        return new Digest(hash[0], hash[1]);
    }

    public Digest plus(Digest other) {
        long sum = low + other.low;
        return new Digest(high + other.high + (Long.compareUnsigned(sum, low) < 0 ? 1 : 0), sum);
    }

    public Digest minus(Digest other) {
        return new Digest(high - other.high - (Long.compareUnsigned(low, other.low) < 0 ? 1 : 0), low - other.low);
    }

    /** The factor must not be negative. */
    public Digest times(long factor) {
        long carry = Math.multiplyHigh(low, factor) + (low < 0 ? factor : 0);
        return factor == 1 ? this : new Digest(high * factor + carry, low * factor);
    }

    public void write(ByteSink out) {
        out.putLong(high).putLong(low);
    }

    public static Digest read(ByteSource in) {
        return new Digest(in.getLong(), in.getLong());
    }

    @Override
    public String toString() {
        return HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
    }
}
