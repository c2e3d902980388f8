package dev.lockstep.mysql.source.internal.log;

/** The types of event in the logs of both servers, gathered by what they mean for a reader. */
enum EventKind {
    ROTATE,
    FORMAT,
    /** The last of a file, when the server shuts down in good order. */
    STOP,
    HEARTBEAT,
    MYSQL_GTID,
    /** What MySQL writes without GTIDs. */
    ANONYMOUS_GTID,
    TAGGED_GTID,
    MARIADB_GTID,
    QUERY,
    LOAD_QUERY,
    TABLE_MAP,
    INSERT,
    UPDATE,
    DELETE,
    PARTIAL_UPDATE,
    /** A whole transaction of MySQL's, compressed. */
    PAYLOAD,
    COMMIT,
    XA_PREPARE,
    INCIDENT,
    /** Those that change no row. */
    REMARK,
    UNKNOWN;

    static EventKind of(int type) {
        return switch (type) {
            case 4 -> ROTATE;
            case 15 -> FORMAT;
            case 27, 41 -> HEARTBEAT;
            case 33 -> MYSQL_GTID;
            case 34 -> ANONYMOUS_GTID;
            case 42 -> TAGGED_GTID;
            case 162 -> MARIADB_GTID;
            case 2, 165 -> QUERY;
            case 18 -> LOAD_QUERY;
            case 19 -> TABLE_MAP;
            case 23, 30, 166, 169 -> INSERT;
            case 24, 31, 167, 170 -> UPDATE;
            case 25, 32, 168, 171 -> DELETE;
            case 39 -> PARTIAL_UPDATE;
            case 40 -> PAYLOAD;
            case 16 -> COMMIT;
            case 38 -> XA_PREPARE;
            case 26 -> INCIDENT;
            case 3 -> STOP;
            case 5, 9, 11, 13, 14, 17, 28, 29, 35, 36, 37, 160, 161, 163, 164 -> REMARK;
            default -> UNKNOWN;
        };
    }

    /** Whether another event always follows it in its transaction. */
    boolean isFollowed() {
        return switch (this) {
            case MYSQL_GTID, ANONYMOUS_GTID, TAGGED_GTID, MARIADB_GTID, TABLE_MAP, INSERT, UPDATE, DELETE -> true;
            default -> false;
        };
    }
}
