package dev.lockstep.postgres.source.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.RelationName;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A cursor over one message of the replication protocol. Reading past the message's end throws EVENT_MALFORMED. */
final class MessageReader {
    // The kinds of pgoutput's messages, in version 1 of its protocol.
    static final char BEGIN = 'B';
    static final char COMMIT = 'C';
    static final char ORIGIN = 'O';
    static final char RELATION = 'R';
    static final char TYPE = 'Y';
    static final char INSERT = 'I';
    static final char UPDATE = 'U';
    static final char DELETE = 'D';
    static final char TRUNCATE = 'T';
    static final char MESSAGE = 'M';

    /** A letter, two LSNs and the time of sending come before each of pgoutput's messages. */
    static final int ENVELOPE_BYTES = 1 + 3 * Long.BYTES;

    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private final byte[] bytes;
    private int offset;

    MessageReader(byte[] bytes, int offset) {
        this.bytes = bytes;
        this.offset = offset;
    }

    /** A reader that stands before the kind of one of pgoutput's messages. */
    static MessageReader afterEnvelope(byte[] message) {
        return new MessageReader(message, ENVELOPE_BYTES);
    }

    static LockstepException malformed(String problem) {
        return ErrorCode.EVENT_MALFORMED.error("the server's log stream cannot be decoded: " + problem);
    }

    static LockstepException unknown(String what, char code) {
        return malformed("the byte " + (int) code + " names no " + what);
    }

    int offset() {
        return offset;
    }

    /** Passes over some bytes, and gives the offset of the first. */
    int skip(int length) {
        if (length < 0 || length > bytes.length - offset) {
            throw malformed("a message ends too soon");
        }
        offset += length;
        return offset - length;
    }

    char getChar() {
        return (char) (bytes[skip(1)] & 0xFF);
    }

    int getShort() {
        return getChar() << Byte.SIZE | getChar();
    }

    int getInt() {
        return (int) INT.get(bytes, skip(Integer.BYTES));
    }

    /** Reads an OID or an xid, which are unsigned. */
    long getOid() {
        return Integer.toUnsignedLong(getInt());
    }

    long getLong() {
        return (long) LONG.get(bytes, skip(Long.BYTES));
    }

    byte[] getBytes(int length) {
        return Arrays.copyOfRange(bytes, skip(length), offset);
    }

    String getString() {
        int start = offset;
        while (getChar() != 0) {
            // A zero ends the string.
        }
        return new String(bytes, start, offset - 1 - start, UTF_8);
    }

    RelationName getRelationName() {
        String schema = getString();
        return new RelationName(schema.isEmpty() ? "pg_catalog" : schema, getString());
    }

    /** Reads the OIDs of a TRUNCATE's tables. */
    long[] getTruncated() {
        int count = getInt();
        // The options, such as CASCADE, whose tables are listed too.
        skip(1);
        if (count < 0 || count > (bytes.length - offset) / Integer.BYTES) {
            throw malformed("a message ends too soon");
        }
        long[] oids = new long[count];
        Arrays.setAll(oids, unused -> getOid());
        return oids;
    }

    void requireEnd() {
        if (offset != bytes.length) {
            throw malformed("a message goes on past its last field");
        }
    }
}
