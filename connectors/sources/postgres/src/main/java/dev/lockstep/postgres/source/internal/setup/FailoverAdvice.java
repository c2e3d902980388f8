package dev.lockstep.postgres.source.internal.setup;

import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.Finding;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Warnings on what a primary and its standbys lack for a failover that needs no new snapshot. */
public final class FailoverAdvice {
    /** The sender of a physical standby is in no database. */
    private static final String HAS_STANDBY =
            "EXISTS (SELECT FROM pg_stat_replication JOIN pg_stat_activity USING (pid) WHERE datid IS NULL)";

    private static final String ABSENT_STANDBYS = """
            SELECT listed FROM regexp_split_to_table(lower(current_setting('synchronized_standby_slots')), '[", ]+') listed
            WHERE listed <> '' AND NOT EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = listed AND active)""";

    private static final String COPY = "a failover then copies the tables again and repairs the views";

    /** No statement is given, since the setting holds back every failover slot while a listed standby is down. */
    private static final Requirement HELD_BACK = new Requirement(
            "current_setting('synchronized_standby_slots') <> ''",
            "synchronized_standby_slots is empty, so Lockstep can read a transaction that the standbys lack, and "
                    + COPY + "; list the standbys' physical slots there");

    private static final Requirement LOGICAL_LOG = new Requirement(
            "current_setting('wal_level') = 'logical'",
            "the standby's wal_level is not logical, so it cannot be followed once it is promoted; change it and restart the standby",
            "'ALTER SYSTEM SET wal_level = logical;'");

    private static final List<Requirement> SLOT_SYNC = List.of(
            turnedOn("sync_replication_slots"),
            turnedOn("hot_standby_feedback"),
            new Requirement(
                    "current_setting('primary_slot_name') <> ''",
                    withoutSync("primary_slot_name is empty") + "; name a physical slot of the primary there"),
            // pg_settings has the row only for a role that may read it.
            new Requirement(
                    "NOT EXISTS (SELECT FROM pg_settings WHERE name = 'primary_conninfo' AND setting !~ 'dbname|://[^/]*/[^?]')",
                    withoutSync("primary_conninfo has no dbname") + "; add one"));

    private FailoverAdvice() {}

    private static Requirement turnedOn(String setting) {
        return new Requirement(
                "current_setting('" + setting + "')::bool",
                withoutSync(setting + " is off"),
                "'ALTER SYSTEM SET " + setting + " = on;'");
    }

    private static String withoutSync(String cause) {
        return "the standby's " + cause + ", so it gets no copy of Lockstep's slot, and " + COPY;
    }

    /**
     * Says so if the server holds the log back for a standby that is not there. A promoted standby easily inherits a list that names
     * itself, and the server tells only its own log.
     */
    public static Optional<String> awaitedStandbys(PostgresSession primary) {
        List<String> absent =
                hasFailoverSlots(primary) ? primary.query(ABSENT_STANDBYS, row -> row.getString(1)) : List.of();
        return absent.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "synchronized_standby_slots lists " + String.join(", ", absent)
                                + ", which no standby is reading, so the server sends Lockstep nothing; start that standby, or take it off the list");
    }

    static List<Finding> examine(PostgresSession primary) {
        List<PostgresAddress> others = primary.address().atOtherHosts();
        List<Finding> findings = new ArrayList<>();
        awaitedStandbys(primary).ifPresent(problem -> findings.add(warning(primary.address(), problem)));
        if (others.isEmpty() && !primary.holds("SELECT " + HAS_STANDBY)) {
            return findings;
        }
        if (hasFailoverSlots(primary)) {
            List<Finding> notHeldBack = Requirement.advice(primary, List.of(HELD_BACK));
            findings.addAll(notHeldBack);
            // Whoever has made that setting has most likely set the standbys up too.
            if (others.isEmpty() && !notHeldBack.isEmpty()) {
                findings.add(
                        warning(
                                primary.address(),
                                "a standby gets a copy of Lockstep's slot only with sync_replication_slots and hot_standby_feedback on,"
                                        + " a primary_slot_name, and a dbname in primary_conninfo; add its host to the URL to have these checked"));
            }
        } else {
            findings.add(warning(
                    primary.address(),
                    "before version 17, PostgreSQL gives its standbys no copy of Lockstep's slot, and " + COPY));
        }
        others.forEach(host -> findings.addAll(ofOther(host)));
        return findings;
    }

    private static List<Finding> ofOther(PostgresAddress host) {
        try (PostgresSession other = PostgresSession.openBriefly(host)) {
            if (!other.role().isStandby()) {
                return List.of(warning(host, "this host is a second primary, which Lockstep does not follow"));
            }
            List<Requirement> requirements = new ArrayList<>(List.of(LOGICAL_LOG));
            if (hasFailoverSlots(other)) {
                requirements.addAll(SLOT_SYNC);
            }
            return Requirement.advice(other, requirements);
        } catch (LockstepException e) {
            return List.of(warning(host, "this host cannot be checked: " + e.plainMessage()));
        }
    }

    private static boolean hasFailoverSlots(PostgresSession session) {
        return session.majorVersion() >= ReplicationSlot.FIRST_VERSION_WITH_FAILOVER;
    }

    private static Finding warning(PostgresAddress host, String problem) {
        return Finding.warning(problem).with(Fact.SOURCE, host);
    }
}
