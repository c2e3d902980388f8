package dev.lockstep.mysql.source.internal.server;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.database.internal.LogPosition;
import dev.lockstep.format.error.ErrorCode;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A place between two transactions in one server's binary log. Stores keep its text for good, as in
 * {@code mysql:1:1798166204:1520:binlog.000004;host=5f0c21aa;gtids=0-1-37}. Older ones end after the file.
 *
 * @param server MySQL's server_uuid, or MariaDB's server_id
 * @param created when the file was begun, in seconds, or 0 until the stream has told. It tells the file from a namesake in a
 *     log that was reset, or on another server with the same id.
 * @param host the {@link MySqlAddress#hostDigest} under which the server was reached, or empty
 * @param gtids those of all transactions before it, if they are known. They find the same place in another server's log.
 */
public record BinlogPosition(
        String server, long created, long offset, String file, String host, Optional<ExecutedGtids> gtids)
        implements LogPosition {
    private static final Pattern TEXT =
            Pattern.compile("mysql:([^:]+):(\\d+):(\\d+):(.+\\.\\d+)(?:;host=(\\p{XDigit}+))?(?:;gtids=([\\w:,-]*))?");
    private static final int OFFSET_BITS = 36;

    public BinlogPosition(String server, long created, long offset, String file) {
        this(server, created, offset, file, "", Optional.empty());
    }

    /** A place in the log of a session's server. */
    public static BinlogPosition in(MySqlSession session, String file, long offset) {
        return new BinlogPosition(serverOf(session), 0, offset, file).reachedAt(session.address());
    }

    /** The end of the log as it is now. */
    public static BinlogPosition current(MySqlSession session) {
        return LogStatus.read(session)
                .map(status -> in(session, status.file(), status.offset()))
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
                parts.group(1),
                Long.parseLong(parts.group(2)),
                Long.parseLong(parts.group(3)),
                parts.group(4),
                requireNonNullElse(parts.group(5), ""),
                Optional.ofNullable(parts.group(6)).map(ExecutedGtids::parse));
    }

    public BinlogPosition at(long otherOffset) {
        return new BinlogPosition(server, created, otherOffset, file, host, gtids);
    }

    /** A place in another file, with no transaction between the two. */
    public BinlogPosition at(String otherFile, long otherOffset) {
        return new BinlogPosition(server, 0, otherOffset, otherFile, host, gtids);
    }

    public BinlogPosition with(Optional<ExecutedGtids> otherGtids) {
        return new BinlogPosition(server, created, offset, file, host, otherGtids);
    }

    public BinlogPosition reachedAt(MySqlAddress address) {
        return new BinlogPosition(server, created, offset, file, address.hostDigest(), gtids);
    }

    /** A position from before a failover counts as the earliest, if this one has all its transactions. */
    @Override
    public long ordinalOf(String stored) {
        BinlogPosition other = parse(stored);
        if (other.server.equals(server)) {
            return other.ordinal();
        } else if (gtids.isPresent()
                && other.gtids.filter(gtids.get()::includes).isPresent()) {
            return 0;
        }
        throw ErrorCode.SOURCE_MISMATCH.error("the store has followed another server");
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
            throw ErrorCode.BINLOG_LOST.error("the server's " + file
                    + " is not the file that the store has read, so the log was reset or the server restored");
        }
        return new BinlogPosition(server, seconds, offset, file, host, gtids);
    }

    @Override
    public String text() {
        return "mysql:" + server + ":" + created + ":" + offset + ":" + file + (host.isEmpty() ? "" : ";host=" + host)
                + gtids.map(set -> ";gtids=" + set).orElse("");
    }
}
