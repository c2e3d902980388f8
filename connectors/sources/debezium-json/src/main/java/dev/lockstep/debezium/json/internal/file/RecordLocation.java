package dev.lockstep.debezium.json.internal.file;

/**
 * Where a record lies in the input, with checksums that tell on a later run whether the input is still the same.
 *
 * @param offset that of the record's first byte
 * @param checksum the CRC-32C of the record's bytes
 * @param history a digest of the checksums of all records before it
 */
record RecordLocation(long line, long offset, int length, int checksum, int history) {
    static final RecordLocation BEFORE_FIRST = new RecordLocation(1, 0, 0, 0, 0);

    long end() {
        return offset + length;
    }

    /** The history of the next record. The factor is odd, so no one changed checksum can cancel out. */
    int nextHistory() {
        return history * 0x9E3779B1 + checksum;
    }
}
