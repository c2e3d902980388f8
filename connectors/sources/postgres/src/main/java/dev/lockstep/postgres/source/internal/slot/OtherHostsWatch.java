package dev.lockstep.postgres.source.internal.slot;

import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.StoppableTask;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.client.internal.PostgresHosts.Timeline;
import dev.lockstep.postgres.client.internal.ServerRole;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Looks at the URL's other hosts while one is followed. It ends the connection if one of them has been promoted, and drops the slot
 * that the store has left in a former primary, where it would fill the disk.
 *
 * <p>A former primary may be a standby by now. Tools such as Patroni keep copies of slots in standbys too, but move them along. So a
 * standby's slot is dropped only once it has stayed behind the primary's for a while.
 */
public final class OtherHostsWatch {
    /** The server itself looks after a synced slot, which only versions from 17 have. */
    private static final String UNUSED_SLOT = """
            SELECT confirmed_flush_lsn::text FROM pg_replication_slots s
            WHERE slot_name = ? AND NOT active AND NOT (pg_is_in_recovery() AND to_jsonb(s) @> '{"synced": true}')""";

    private record Standstill(String lsn, Deadline end) {}

    private final PostgresSession followed;
    private final Timeline timeline;
    private final String slot;
    private final Duration patience;
    private final Map<PostgresAddress, Standstill> standstills = new HashMap<>();

    /** @param patience for a standby's slot to move */
    public OtherHostsWatch(PostgresSession followed, String slot, Duration patience) {
        this.followed = followed;
        this.slot = slot;
        this.patience = patience;
        timeline = followed.role().timeline();
    }

    /** Looks at once, and then after each interval. */
    public StoppableTask<Boolean> inBackground(Duration interval) {
        return new StoppableTask<>("lockstep-hosts", stop -> {
            while (true) {
                followed.address().atOtherHosts().forEach(this::lookAt);
                stop.pause(interval);
            }
        });
    }

    private void lookAt(PostgresAddress host) {
        try (PostgresSession other = PostgresSession.openBriefly(host)) {
            ServerRole role = other.role();
            if (role.isStandby()
                    ? hasAbandonedSlot(host, other)
                    : role.timeline().isBefore(timeline)) {
                other.query(
                        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = ? AND NOT active",
                        row -> true,
                        slot);
            } else if (!role.isStandby() && timeline.isBefore(role.timeline())) {
                followed.abort();
            }
        } catch (LockstepException e) {
            // The host may be down for long, and the next look tries again.
            standstills.remove(host);
        }
    }

    private boolean hasAbandonedSlot(PostgresAddress host, PostgresSession standby) {
        Optional<String> behind = standby.query(UNUSED_SLOT, row -> row.getString(1), slot).stream()
                .filter(this::isBehindPrimary)
                .findAny();
        if (behind.isEmpty()) {
            standstills.remove(host);
            return false;
        }
        Standstill standstill = standstills.merge(
                host,
                new Standstill(behind.get(), Deadline.after(patience)),
                (before, now) -> before.lsn.equals(now.lsn) ? before : now);
        return standstill.end.hasPassed();
    }

    private boolean isBehindPrimary(String lsn) {
        try (PostgresSession primary = PostgresSession.openBriefly(followed.address())) {
            return primary.holds(
                    "SELECT EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = ? AND confirmed_flush_lsn > ?::pg_lsn)",
                    slot,
                    lsn);
        }
    }
}
