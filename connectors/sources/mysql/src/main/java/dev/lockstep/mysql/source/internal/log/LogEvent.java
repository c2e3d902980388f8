package dev.lockstep.mysql.source.internal.log;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32;

/** One event of the binary log, as a range of an array. The range leaves out the checksum. */
final class LogEvent {
    static final int HEADER_BYTES = 19;
    static final int CHECKSUM_BYTES = 4;

    private static final int TYPE = 4;
    private static final int SERVER_ID = 5;
    private static final int LENGTH = 9;
    private static final int END = 13;
    private static final int FLAGS = 17;
    private static final int USES_TEMPORARY_TABLE = 0x04;
    private static final int IGNORABLE = 0x80;

    private final ByteBuffer bytes;

    LogEvent(byte[] array, int start, int length) {
        bytes = ByteBuffer.wrap(array, start, length).slice().order(ByteOrder.LITTLE_ENDIAN);
    }

    static int lengthIn(byte[] array, int start) {
        return ByteBuffer.wrap(array).order(ByteOrder.LITTLE_ENDIAN).getInt(start + LENGTH);
    }

    static EventKind kindIn(byte[] array, int start) {
        return EventKind.of(array[start + TYPE] & 0xFF);
    }

    static boolean endsInChecksum(byte[] array, int start, int length) {
        CRC32 sum = new CRC32();
        sum.update(array, start, length - CHECKSUM_BYTES);
        return (int) sum.getValue()
                == ByteBuffer.wrap(array).order(ByteOrder.LITTLE_ENDIAN).getInt(start + length - CHECKSUM_BYTES);
    }

    /** Reads an integer in the log's packed form. */
    static long packed(ByteBuffer in) {
        int first = in.get() & 0xFF;
        return switch (first) {
            case 252 -> unsigned(in, 2);
            case 253 -> unsigned(in, 3);
            case 254 -> unsigned(in, 8);
            default -> first;
        };
    }

    static long unsigned(ByteBuffer in, int width) {
        long value = 0;
        for (int i = 0; i < width; i++) {
            value |= (in.get() & 0xFFL) << (Byte.SIZE * i);
        }
        return value;
    }

    static byte[] take(ByteBuffer in, int length) {
        byte[] taken = new byte[length];
        in.get(taken);
        return taken;
    }

    static void skip(ByteBuffer in, long length) {
        in.position(Math.toIntExact(in.position() + length));
    }

    private int type() {
        return bytes.get(TYPE) & 0xFF;
    }

    EventKind kind() {
        return EventKind.of(type());
    }

    /** MariaDB compresses the last part of these. */
    boolean isCompressed() {
        return type() >= 165 && type() <= 171;
    }

    /** Whether an event of rows is of the second version, which has room for extra data. */
    boolean hasExtraData() {
        return type() >= (isCompressed() ? 169 : 30);
    }

    boolean isIgnorable() {
        return (bytes.getShort(FLAGS) & IGNORABLE) != 0;
    }

    boolean usesTemporaryTable() {
        return (bytes.getShort(FLAGS) & USES_TEMPORARY_TABLE) != 0;
    }

    int length() {
        return bytes.limit();
    }

    long seconds() {
        return Integer.toUnsignedLong(bytes.getInt(0));
    }

    long serverId() {
        return Integer.toUnsignedLong(bytes.getInt(SERVER_ID));
    }

    /** The low 32 bits of the offset after it. It is 0 in an event that the server made up for this stream. */
    long end() {
        return Integer.toUnsignedLong(bytes.getInt(END));
    }

    /** A new cursor over what follows the header. */
    ByteBuffer body() {
        return bytes.slice(HEADER_BYTES, bytes.limit() - HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    }

    @Override
    public String toString() {
        return "an event of type " + type();
    }
}
