package dev.lockstep.mysql.source.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.mysql.source.internal.server.ExecutedGtids;
import dev.lockstep.mysql.source.internal.server.ServerProduct;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * One transaction's GTID.
 *
 * @param series a UUID, a UUID and a tag, or MariaDB's domain and server
 */
record Gtid(String series, long number, ServerProduct product) {
    private static final int UUID_BYTES = 16;

    /** Reads the event with which either product begins a transaction that has a GTID. */
    static Gtid in(LogEvent event) {
        ByteBuffer body = event.body();
        return switch (event.kind()) {
            case MARIADB_GTID ->
                new Gtid(
                        Integer.toUnsignedString(body.getInt(Long.BYTES)) + "-" + event.serverId(),
                        body.getLong(0),
                        ServerProduct.MARIADB);
            case TAGGED_GTID -> tagged(body);
            default -> new Gtid(uuid(body.slice(1, UUID_BYTES)), body.getLong(1 + UUID_BYTES), ServerProduct.MYSQL);
        };
    }

    /** After a version, a size and a count come the flags, the UUID, the number and the tag, each behind its field's id. */
    private static Gtid tagged(ByteBuffer body) {
        IntStream.range(0, 6).forEach(skipped -> variable(body));
        ByteBuffer uuid = ByteBuffer.allocate(UUID_BYTES);
        while (uuid.hasRemaining()) {
            uuid.put((byte) variable(body));
        }
        variable(body);
        // The lowest bit is the sign.
        long number = variable(body) >>> 1;
        variable(body);
        String tag = new String(LogEvent.take(body, (int) variable(body)), UTF_8);
        return new Gtid(uuid(uuid.flip()) + (tag.isEmpty() ? "" : ":" + tag), number, ServerProduct.MYSQL);
    }

    /** Reads an integer whose first byte has a low bit set for each byte that follows. */
    private static long variable(ByteBuffer in) {
        int more = Integer.numberOfTrailingZeros(~in.get(in.position()) | 1 << Long.BYTES);
        return more == Long.BYTES
                ? LogEvent.unsigned(in.position(in.position() + 1), Long.BYTES)
                : LogEvent.unsigned(in, more + 1) >>> (more + 1);
    }

    private static String uuid(ByteBuffer bytes) {
        return new UUID(bytes.getLong(), bytes.getLong()).toString();
    }

    ExecutedGtids addedTo(ExecutedGtids set) {
        return set.with(series, number);
    }

    @Override
    public String toString() {
        return series + (product == ServerProduct.MARIADB ? "-" : ":") + Long.toUnsignedString(number);
    }
}
