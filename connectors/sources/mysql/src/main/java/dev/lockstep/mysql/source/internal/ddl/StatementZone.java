package dev.lockstep.mysql.source.internal.ddl;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.ddl.internal.MySqlColumn;
import dev.lockstep.mysql.ddl.internal.MySqlTable;
import dev.lockstep.mysql.ddl.internal.MySqlTypeFamily;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import dev.lockstep.mysql.source.internal.log.LoggedStatement;
import dev.lockstep.mysql.source.internal.server.MySqlAddress;
import dev.lockstep.mysql.source.internal.server.MySqlFailures;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import dev.lockstep.mysql.source.internal.server.ServerProduct;
import java.util.List;
import java.util.Optional;

/** What follows from the time zone in which an ALTER TABLE ran. Only the server knows the zone's rules, so it is asked. */
record StatementZone(MySqlAddress address, LoggedStatement statement) {
    /** How many offsets from UTC the session's zone has, at steps of 30 days through the years of a TIMESTAMP. */
    private static final String OFFSETS = """
            WITH RECURSIVE steps (s) AS (SELECT 86400 UNION ALL SELECT s + 2592000 FROM steps WHERE s < 2140000000)
            SELECT count(DISTINCT TIMESTAMPDIFF(SECOND, '1970-01-01', FROM_UNIXTIME(s)) - s) FROM steps""";

    /** These use the zone for their bounds, and move rows as they are. */
    private static final String[] PARTITION_UPKEEP = {
        "add partition", "drop partition", "truncate partition", "reorganize partition"
    };

    /** UNIX_TIMESTAMP of a literal, if the zone is known and the time is valid. */
    Optional<Long> unixTime(String time) {
        return ask("SELECT COALESCE(CAST(FLOOR(UNIX_TIMESTAMP(" + TokenCursor.literal(time) + ")) AS SIGNED), 0)")
                .filter(seconds -> seconds > 0);
    }

    /**
     * The columns that may have got other values although the statement does not name them. When it copies the table, a server
     * computes generated columns anew in the session's zone. MySQL also takes each TIMESTAMP through local time, which moves those
     * of an hour that a clock change repeats. The log names the zone only if it was used, which a change in place does not do.
     */
    List<String> rewrittenColumns(MySqlTable table) {
        if (!statement.usesTimeZone() || statement.parsed().actions().has(PARTITION_UPKEEP)) {
            return List.of();
        }
        boolean movesTimestamps = statement.product() == ServerProduct.MYSQL
                && table.columns().stream().anyMatch(column -> column.family() == MySqlTypeFamily.TIMESTAMP)
                && !ask(OFFSETS).equals(Optional.of(1L));
        return table.columns().stream()
                .filter(column -> column.storage() == MySqlColumn.Storage.STORED
                        || (movesTimestamps && column.family() == MySqlTypeFamily.TIMESTAMP))
                .map(MySqlColumn::name)
                .toList();
    }

    /** Empty if the log does not name the zone, or the server does not know it. */
    private Optional<Long> ask(String query) {
        return statement.timeZone().flatMap(zone -> {
            try (MySqlSession session = MySqlSession.open(address)) {
                session.execute("SET time_zone = " + TokenCursor.literal(zone));
                return Optional.of(Long.parseLong(session.text(query)));
            } catch (LockstepException e) {
                if (!MySqlFailures.isAnswer(e)) {
                    throw e;
                }
                return Optional.empty();
            }
        });
    }
}
