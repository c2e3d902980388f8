package dev.lockstep.debezium.internal;

import dev.lockstep.format.internal.type.Finding;
import java.util.List;

/** What capture needs of the server, the database and the role. */
final class ServerRequirements {
    private static final String FREE_SLOT =
            "(SELECT count(*) FROM pg_replication_slots) < current_setting('max_replication_slots')::int";
    private static final String NO_FREE_SLOT =
            "every replication slot is taken; drop an unused one, or raise the limit and restart the server";
    private static final String MORE_SLOTS = "format('ALTER SYSTEM SET max_replication_slots = %s;',"
            + " current_setting('max_replication_slots')::int + 10)";

    private static final List<Requirement> ALWAYS = List.of(
            new Requirement("NOT pg_is_in_recovery()", "the server is a standby, and Lockstep must follow the primary"),
            new Requirement(
                    "current_setting('wal_level') = 'logical'",
                    "wal_level is not logical; change it and restart the server",
                    "'ALTER SYSTEM SET wal_level = logical;'"),
            new Requirement(
                    "current_setting('max_wal_senders')::int > 0",
                    "max_wal_senders is 0; raise it and restart the server",
                    "'ALTER SYSTEM SET max_wal_senders = 10;'"),
            new Requirement(
                    "current_setting('server_encoding') = 'UTF8'",
                    "the database's encoding is not UTF8, so its text may not convert or compare as it does here"),
            new Requirement(
                    "EXISTS (SELECT FROM pg_roles WHERE rolname = current_user AND (rolsuper OR rolreplication)"
                            + " OR rolname = 'rds_replication' AND pg_has_role(oid, 'MEMBER'))",
                    "the role may not use replication slots",
                    "format('ALTER ROLE %I REPLICATION;', current_user)"),
            new Requirement(
                    "has_database_privilege(current_database(), 'CREATE')",
                    "the role may not create a publication",
                    "format('GRANT CREATE ON DATABASE %I TO %I;', current_database(), current_user)"),
            // A slot of Lockstep's that is already here may be the caller's own.
            new Requirement(
                    FREE_SLOT + " OR EXISTS (SELECT FROM pg_replication_slots WHERE database = current_database()"
                            + " AND starts_with(slot_name, '" + Attachment.PREFIX + "'))",
                    NO_FREE_SLOT,
                    MORE_SLOTS));

    private ServerRequirements() {}

    static List<Finding> examine(Session session) {
        return Requirement.unmet(session, ALWAYS, "");
    }

    static void check(Session session) {
        Finding.requireNoneBlocks(examine(session));
    }

    static void checkFreeSlot(Session session) {
        Finding.requireNoneBlocks(
                Requirement.unmet(session, List.of(new Requirement(FREE_SLOT, NO_FREE_SLOT, MORE_SLOTS)), ""));
    }
}
