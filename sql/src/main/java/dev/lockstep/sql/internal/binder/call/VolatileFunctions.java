package dev.lockstep.sql.internal.binder.call;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.sql.internal.syntax.Location;
import java.util.List;
import java.util.Map;

/** The functions whose result does not follow from their arguments. A view could never take such a result back. */
final class VolatileFunctions {
    private static final Map<String, String> REASONS = Map.of(
            "random random_normal setseed gen_random_uuid gen_random_bytes uuid_generate_v1 uuid_generate_v4 uuidv4 uuidv7",
            "it gives another value at each call; keep such a value in a table",
            "clock_timestamp statement_timestamp timeofday current_time localtime",
            "it reads the clock of the moment; compare with now(), which Lockstep records",
            "nextval currval lastval setval",
            "it depends on a sequence, which is no part of the source's changes; keep such a value in a table",
            "current_user current_role session_user user current_catalog current_database current_schema"
                    + " current_setting set_config version pg_backend_pid inet_client_addr",
            "it depends on a session of PostgreSQL, which a view does not have; write its value as a constant",
            "txid_current pg_current_xact_id pg_current_wal_lsn pg_sleep pg_notify",
            "it depends on the running transaction, which a view does not have");

    private VolatileFunctions() {}

    static boolean has(String name) {
        return REASONS.keySet().stream()
                .anyMatch(names -> List.of(names.split(" ")).contains(name));
    }

    static void refuse(String name, Location location) {
        REASONS.forEach((names, reason) -> {
            if (List.of(names.split(" ")).contains(name)) {
                throw location.error(
                        ErrorCode.SQL_UNSUPPORTED, "the function " + name + " cannot be maintained, since " + reason);
            }
        });
    }
}
