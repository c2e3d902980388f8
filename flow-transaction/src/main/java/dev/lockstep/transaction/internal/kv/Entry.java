package dev.lockstep.transaction.internal.kv;

import org.jspecify.annotations.Nullable;

/** A key and its value. Within this package, a value may also be the tombstone that hides older ones. */
@SuppressWarnings("ArrayRecordComponent") // The arrays are never modified, and entries are not compared.
public record Entry(byte[] key, byte[] value) {
    /** Marks a deleted key. It is compared by identity, which tells it from an empty value. */
    static final byte[] TOMBSTONE = new byte[0];

    boolean isTombstone() {
        return value == TOMBSTONE;
    }

    static byte @Nullable [] unlessTombstone(byte @Nullable [] value) {
        return value == TOMBSTONE ? null : value;
    }
}
