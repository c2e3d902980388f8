package dev.lockstep.mysql.source.internal.server;

import dev.lockstep.database.internal.LogPosition;
import dev.lockstep.format.error.ErrorCode;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A place between two transactions in one server's binary log. Stores keep its text for good, as in
 * {@code mysql:3e11fa47-71ca-11e1-9e33-c80aa9429562:1798166204:1520:binlog.000004}.
 *
 * @param server MySQL's server_uuid, or MariaDB's server_id
 * @param created when the file was begun, in seconds, or 0 until the stream has told. It tells the file from a namesake in a
 *     log that was reset, or on another server with the same id.
 */
public record BinlogPosition(String server, long created, long offset, String file) implements LogPosition {
    private static final Pattern TEXT = Pattern.compile("mysql:([^:]+):(\\d+):(\\d+):(.+\\.\\d+)");
    private static final int OFFSET_BITS = 36;

    /** A stream cannot be asked to start further into a file. */
    private static final long LAST_START = 0xFFFF_FFFFL;

    /** The end of the log as it is now. */
    public static BinlogPosition current(MySqlSession session) {
        String server = serverOf(session);
        return LogStatus.read(session)
                .map(status -> new BinlogPosition(server, 0, status.offset(), status.file()))
                .orElseThrow(() -> ErrorCode.SOURCE_SETUP.error("the server writes no binary log"));
    }

    public static String serverOf(MySqlSession session) {
        return session.text(session.product() == ServerProduct.MYSQL ? "SELECT @@server_uuid" : "SELECT @@server_id");
    }

    public static BinlogPosition parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            throw ErrorCode.SOURCE_MISMATCH.error("the store has followed a source that is no MySQL or MariaDB server");
        }
        return new BinlogPosition(
                parts.group(1), Long.parseLong(parts.group(2)), Long.parseLong(parts.group(3)), parts.group(4));
    }

    public BinlogPosition at(long otherOffset) {
        return new BinlogPosition(server, created, otherOffset, file);
    }

    @Override
    public long ordinalOf(String stored) {
        BinlogPosition other = parse(stored);
        other.requireServer(server);
        return other.ordinal();
    }

    @Override
    public long ordinal() {
        return (Long.parseLong(file, file.lastIndexOf('.') + 1, file.length(), 10) << OFFSET_BITS) + offset;
    }

    public boolean isBefore(BinlogPosition other) {
        return ordinal() < other.ordinal();
    }

    /** The same place, now that the stream has told when its file was begun. */
    public BinlogPosition inFileOf(long seconds) {
        if (created != 0 && created != seconds) {
            throw ErrorCode.SOURCE_MISMATCH.error("the server's " + file
                    + " is not the file that the store has read: the log was reset, or this is another server");
        }
        return new BinlogPosition(server, seconds, offset, file);
    }

    public void requireServer(String other) {
        if (!server.equals(other)) {
            throw ErrorCode.SOURCE_MISMATCH.error("the store has followed another server");
        }
    }

    /** Refuses a position that the server's log does not hold. */
    public void requireIn(MySqlSession session) {
        Optional<LogFile> kept = LogFile.list(session).stream()
                .filter(each -> each.name().equals(file))
                .findAny();
        if (current(session).isBefore(this) || (kept.isPresent() && kept.get().bytes() < offset)) {
            throw ErrorCode.SOURCE_MISMATCH.error(
                    "the store is ahead of the server, which has lost or reset its binary log");
        } else if (kept.isEmpty()) {
            throw ErrorCode.BINLOG_LOST.error("the server has purged " + file);
        } else if (offset > LAST_START) {
            throw ErrorCode.BINLOG_LOST.error(
                    "the store stopped more than 4 GB into " + file + ", where no stream can start");
        }
    }

    @Override
    public String text() {
        return "mysql:" + server + ":" + created + ":" + offset + ":" + file;
    }
}
