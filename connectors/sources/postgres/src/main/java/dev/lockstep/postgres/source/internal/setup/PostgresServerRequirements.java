package dev.lockstep.postgres.source.internal.setup;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.Finding;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.source.internal.catalog.OwnPublication;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.SourceConnections;
import java.util.ArrayList;
import java.util.List;

/** What capture needs of the server, the database and the role. */
public final class PostgresServerRequirements {
    private static final String FREE_SLOT =
            "(SELECT count(*) FROM pg_replication_slots) < current_setting('max_replication_slots')::int";
    private static final String NO_FREE_SLOT =
            "every replication slot is taken; drop an unused one, or raise the limit and restart the server";
    private static final String MORE_SLOTS = "format('ALTER SYSTEM SET max_replication_slots = %s;',"
            + " current_setting('max_replication_slots')::int + 10)";

    /** A slot of Lockstep's in this database may be the caller's own, so it does not count against the limits. */
    private static final String HAS_SLOT =
            "EXISTS (SELECT FROM pg_replication_slots WHERE database = current_database()"
                    + " AND starts_with(slot_name, '" + OwnPublication.NAME_PREFIX + "'))";

    private static final String FORBIDDEN_FUNCTIONS = "FROM pg_proc WHERE pronamespace = 'pg_catalog'::regnamespace"
            + " AND proname IN ('pg_logical_emit_message', 'pg_control_system', 'pg_drop_replication_slot')"
            + " AND NOT has_function_privilege(oid, 'EXECUTE')";

    /** The server takes any reader of its log for a standby, if the wildcard or its application name is listed. */
    public static final String IS_NO_STANDBY =
            "current_setting('synchronous_standby_names') !~* '(^|[[:space:],(])\"?([*]|"
                    + SourceConnections.APPLICATION + ")\"?($|[[:space:],)])'";

    private static final String MAY_BE_STANDBY =
            "synchronous_standby_names matches Lockstep, so commits would wait for it"
                    + " and count as replicated without a standby; list the standbys there by their application_name";

    private static final List<Requirement> ALWAYS = List.of(
            new Requirement(IS_NO_STANDBY, MAY_BE_STANDBY),
            new Requirement("NOT pg_is_in_recovery()", "the server is a standby, and Lockstep must follow the primary"),
            new Requirement(
                    "current_setting('wal_level') = 'logical'",
                    "wal_level is not logical; change it and restart the server",
                    "'ALTER SYSTEM SET wal_level = logical;'"),
            new Requirement(
                    "current_setting('max_wal_senders')::int > (SELECT count(*) FROM pg_stat_replication WHERE NOT "
                            + HAS_SLOT + ")",
                    "no WAL sender is free; raise max_wal_senders, on any standby first, and restart the server",
                    "format('ALTER SYSTEM SET max_wal_senders = %s;', current_setting('max_wal_senders')::int + 10)"),
            new Requirement(
                    "current_setting('server_encoding') = 'UTF8'",
                    "the database's encoding is not UTF8, so its text may not convert or compare as it does here"),
            new Requirement(
                    "current_setting('track_counts')::boolean",
                    "track_counts is off, so some migrations would go unnoticed and leave views wrong",
                    "format('ALTER ROLE %I IN DATABASE %I SET track_counts = on;', session_user, current_database())"),
            new Requirement(
                    "EXISTS (SELECT FROM pg_roles WHERE rolname = current_user AND (rolsuper OR rolreplication)"
                            + " OR rolname = 'rds_replication' AND pg_has_role(oid, 'MEMBER'))",
                    "the role may not use replication slots",
                    "format('ALTER ROLE %I REPLICATION;', current_user)"),
            new Requirement(
                    "NOT EXISTS (SELECT " + FORBIDDEN_FUNCTIONS + ")",
                    "the role may not call a function that Lockstep needs",
                    "(SELECT format('GRANT EXECUTE ON FUNCTION %s TO %I;', string_agg(oid::regprocedure::text, ', '), current_user) "
                            + FORBIDDEN_FUNCTIONS + ")"),
            new Requirement(FREE_SLOT + " OR " + HAS_SLOT, NO_FREE_SLOT, MORE_SLOTS));

    /**
     * Only a warning, because a store that already has a slot can go on, and the check does not know which store asks.
     */
    private static final Requirement SPARE_SLOT = new Requirement(
            FREE_SLOT + " OR NOT " + HAS_SLOT,
            "every replication slot is taken; a store that has one goes on, but a new store, a table that is copied"
                    + " later and verify --source need another. Drop an unused one, or raise the limit and restart the server",
            MORE_SLOTS);

    /** No statement is given, since the cap holds for the slots of standbys too, and its size depends on the disk. */
    private static final Requirement CAPPED_LOG = new Requirement(
            "current_setting('max_slot_wal_keep_size') <> '-1'",
            "max_slot_wal_keep_size is unlimited, so the log fills the server's disk if Lockstep stays stopped;"
                    + " set it to what the disk can spare");

    private PostgresServerRequirements() {}

    public static LockstepException standbyRefusal() {
        return ErrorCode.SOURCE_SETUP.error(MAY_BE_STANDBY);
    }

    static List<Finding> examine(PostgresSession session) {
        List<Finding> findings = unmet(session);
        if (findings.stream().noneMatch(Finding::blocks)) {
            findings.addAll(tryReplication(session));
        }
        findings.addAll(Requirement.advice(session, List.of(SPARE_SLOT, CAPPED_LOG)));
        findings.addAll(FailoverAdvice.examine(session));
        return findings;
    }

    private static List<Finding> unmet(PostgresSession session) {
        List<Finding> findings = new ArrayList<>(Requirement.unmet(session, ALWAYS, ""));
        findings.addAll(PublicationRequirements.ofDatabase(session));
        return findings;
    }

    /** A failure that may pass is only a warning, since the store's own reader can hold the last WAL sender. */
    private static List<Finding> tryReplication(PostgresSession session) {
        try (PostgresSession replication = PostgresSession.openForReplication(session.address())) {
            replication.timeline();
            return List.of();
        } catch (LockstepException e) {
            return List.of(
                    e.code() == ErrorCode.SOURCE_UNAVAILABLE
                            ? Finding.warning("a replication connection failed: " + e.plainMessage())
                                    .with(Fact.SOURCE, session.address())
                            : Finding.of(e));
        }
    }

    public static void check(PostgresSession session) {
        Finding.requireNoneBlocks(unmet(session));
    }

    public static void checkFreeSlot(PostgresSession session) {
        Finding.requireNoneBlocks(
                Requirement.unmet(session, List.of(new Requirement(FREE_SLOT, NO_FREE_SLOT, MORE_SLOTS)), ""));
    }
}
