package dev.lockstep.mysql.source.internal.server;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a server has applied as a replica of another.
 *
 * @param isLogged whether it writes those changes to its own log
 * @param progress changes with each, and is empty if there have been none
 */
public record ReplicaState(boolean isLogged, String progress) {
    private static final String UNLOGGED = "unlogged ";

    public static ReplicaState read(MySqlSession session) {
        if (session.product() == ServerProduct.MARIADB) {
            return session.query(
                            "SELECT @@log_slave_updates, @@gtid_slave_pos",
                            row -> new ReplicaState(row.getBoolean(1), row.getString(2)))
                    .get(0);
        }
        // Uses both: replicated GTIDs remain after a channel is removed, and a channel has a position even without
        // GTIDs.
        String progress = session.text(
                        "SELECT gtid_subtract(@@global.gtid_executed, concat(@@server_uuid, ':1-9223372036854775806'))")
                + channelValues(session, "relay_(source|master)_log_file|exec_(source|master)_log_pos")
                        .collect(joining(" "));
        return new ReplicaState(
                session.pairs("SHOW GLOBAL VARIABLES LIKE 'log\\_%\\_updates'").containsValue("ON"),
                progress.replace("\n", ""));
    }

    public static boolean isRunning(MySqlSession session) {
        return session.product() == ServerProduct.MARIADB
                ? !session.pairs("SHOW GLOBAL STATUS LIKE 'Slaves_running'").containsValue("0")
                : channelValues(session, "(replica|slave)_sql_running").anyMatch("Yes"::equals);
    }

    static boolean isFiltered(MySqlSession session) {
        Stream<String> filters = session.product() == ServerProduct.MARIADB
                ? session
                        .pairs("SHOW GLOBAL VARIABLES WHERE variable_name RLIKE '^replicate_.*_(db|table)$'")
                        .values()
                        .stream()
                : channelValues(session, "replicate_.*_(db|table)");
        return filters.anyMatch(filter -> !filter.isEmpty());
    }

    /** The values of some columns in the status of MySQL's channels. */
    private static Stream<String> channelValues(MySqlSession session, String columns) {
        String sql = MySqlServerRequirements.isAtLeast(session, 8, 1) ? "SHOW REPLICA STATUS" : "SHOW SLAVE STATUS";
        return session
                .query(sql, row -> {
                    List<String> values = new ArrayList<>();
                    for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
                        if (row.getMetaData().getColumnLabel(i).matches("(?i)" + columns)) {
                            values.add(row.getString(i));
                        }
                    }
                    return values;
                })
                .stream()
                .flatMap(List::stream);
    }

    /** What a store keeps with a table, to tell later whether the server has replicated anything without logging it. */
    public String mark() {
        return isLogged ? "" : UNLOGGED + progress;
    }

    /** Whether the log has every change since an earlier mark. */
    public boolean isLoggedSince(String earlier) {
        return earlier.isEmpty() ? isLogged || progress.isEmpty() : earlier.equals(UNLOGGED + progress);
    }
}
