package dev.lockstep.mysql.source.internal.server;

import java.util.List;

/** One file of the binary log. */
public record LogFile(String name, long bytes) {
    private static final int FIRST_EVENT = 4;

    /** Those that the server still has, the oldest first. */
    public static List<LogFile> list(MySqlSession session) {
        return session.query("SHOW BINARY LOGS", row -> new LogFile(row.getString(1), row.getLong(2)));
    }

    public BinlogPosition start(String server) {
        return new BinlogPosition(server, 0, FIRST_EVENT, name);
    }

    /** The GTIDs that the earlier files have held, as this one's head lists them. */
    public ExecutedGtids gtidsBefore(MySqlSession session) {
        return ExecutedGtids.parse(String.join(
                ",",
                session.query(
                        "SHOW BINLOG EVENTS IN '" + name.replace("\\", "\\\\").replace("'", "''") + "' LIMIT 3",
                        row -> row.getString("Event_type").matches("Previous_gtids|Gtid_list")
                                ? row.getString("Info")
                                : "")));
    }
}
