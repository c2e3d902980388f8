package dev.lockstep.transaction.internal;

import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.transaction.internal.kv.Keys;

/**
 * A table row's key in the key-value store. All tables belong to owner 0, whose first space holds the old row versions
 * of every table. Each table then has a space of its own.
 */
@SuppressWarnings("ArrayRecordComponent") // The key is never modified, and addresses are not compared.
record TableKey(int table, byte[] key) {
    static final int OWNER = 0;
    static final int HISTORY_SPACE = 0;

    private static final int FIRST_TABLE_SPACE = 1;

    static byte[] space(int table) {
        return Keys.space(OWNER, FIRST_TABLE_SPACE + table);
    }

    static TableKey decode(byte[] address) {
        ByteSource in = new ByteSource(address);
        in.getUnsigned();
        return new TableKey(in.getCount() - FIRST_TABLE_SPACE, in.getRemaining());
    }

    static byte[] address(int table, byte[] key) {
        return Keys.inSpace(OWNER, FIRST_TABLE_SPACE + table, key);
    }
}
