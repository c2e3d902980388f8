package dev.lockstep.transaction.internal;

import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.transaction.internal.kv.Keys;

/** A row's address in the key-value store. Owner 0 holds the tables, one space each. */
@SuppressWarnings("ArrayRecordComponent") // The key is never modified, and addresses are not compared.
record TableKey(int table, byte[] key) {
    static final int OWNER = 0;

    static TableKey decode(byte[] address) {
        ByteSource in = new ByteSource(address);
        in.getUnsigned();
        return new TableKey(in.getCount(), in.getRemaining());
    }

    byte[] encode() {
        return Keys.concat(Keys.space(OWNER, table), key);
    }
}
