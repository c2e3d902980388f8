package dev.lockstep.postgres.source.internal.slot;

import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.source.internal.catalog.OwnPublication;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * All that a store owns in the source: one replication slot and at most one publication, which share a name.
 *
 * <p>A copy of a store has the same names. A slot that is in use is therefore never dropped. It is in use while it has a reader, and
 * while a session holds the store's advisory lock, as during the first snapshot.
 */
public final class ReplicationSlot {

    public static final int FIRST_VERSION_WITH_FAILOVER = 17;

    /** A reader that has just closed its connection holds the slot until its server process notices. */
    private static final Duration CLOSING_READER = Duration.ofSeconds(1);

    private static final String EXPORT_SNAPSHOT = "EXPORT_SNAPSHOT";

    /** Without these, the server would keep the lock of a client whose machine has died for two hours. */
    private static final String KEEPALIVES =
            "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3";

    private final PostgresSession session;
    private final String name;
    private final long lockKey;

    /** The slot's start, and the name of a snapshot that sees exactly the transactions before it. */
    public record Start(long lsn, String snapshot) {}

    private record Slot(String database, boolean isHere, int reader, boolean isInvalid, long acknowledged) {}

    public ReplicationSlot(PostgresSession session, UUID storeId) {
        this.session = session;
        this.name = nameOf(storeId);
        lockKey = storeId.getMostSignificantBits() ^ storeId.getLeastSignificantBits();
    }

    public static String nameOf(FollowContext context) {
        return nameOf(context.store().storeId());
    }

    public static String nameOf(UUID storeId) {
        return OwnPublication.NAME_PREFIX + storeId.toString().replace("-", "");
    }

    /**
     * Makes the publication anew and then the slot, because decoding fails on any change that is older than the
     * publication. The snapshot can be imported until {@code replication} is used again or closed.
     */
    public Start create(
            PostgresSession replication, List<TableDefinition> tables, StopSignal stop, Consumer<String> notices) {
        // In one transaction, since only the publication tells a restored dump from another database.
        replication.execute("BEGIN");
        new OwnPublication(replication, name).drop();
        new Publication(replication, name).own().ifPresent(own -> own.create(tables, stop, notices));
        replication.execute("COMMIT");
        String options = hasFailoverSlots() ? "(SNAPSHOT 'export', FAILOVER)" : EXPORT_SNAPSHOT;
        return createSlot(replication, name, options, stop, notices);
    }

    /** Lets standbys copy a slot that an earlier release has made, where the server can. Nobody may be reading it. */
    public void enableFailover(PostgresSession replication) {
        if (hasFailoverSlots()
                && session.holds(
                        "SELECT EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = ? AND NOT failover)",
                        name)) {
            replication.execute("ALTER_REPLICATION_SLOT " + name + " (FAILOVER)");
        }
    }

    private boolean hasFailoverSlots() {
        return session.majorVersion() >= FIRST_VERSION_WITH_FAILOVER;
    }

    /** @param slot a name, and TEMPORARY if it is to end with the session */
    public static Start createSlot(
            PostgresSession replication, String slot, StopSignal stop, Consumer<String> notices) {
        return createSlot(replication, slot, EXPORT_SNAPSHOT, stop, notices);
    }

    private static Start createSlot(
            PostgresSession replication, String slot, String options, StopSignal stop, Consumer<String> notices) {
        return replication
                .queryWithoutTimeout(
                        "CREATE_REPLICATION_SLOT " + slot + " LOGICAL pgoutput " + options,
                        row -> new Start(
                                WalPosition.parseLsn(row.getString("consistent_point")),
                                row.getString("snapshot_name")),
                        stop,
                        () -> notices.accept(
                                "Waiting for the server's open transactions to end, to create a replication slot."))
                .get(0);
    }

    /** Waits until nobody else uses the slot. The server can take a moment to notice that a reader was killed. */
    public void awaitRelease(Duration limit, StopSignal stop, Consumer<String> notices) {
        if (!isReleasedWithin(CLOSING_READER, stop)) {
            notices.accept("Waiting for another reader to release the replication slot " + name + ".");
            if (!isReleasedWithin(limit, stop)) {
                throw busy();
            }
        }
    }

    /**
     * Refuses a slot that would not deliver every transaction after a position. The server would skip them silently.
     *
     * @return the LSN up to which it has been acknowledged
     */
    public long requireChangesAfter(WalPosition position) {
        Slot slot = slot().orElseThrow(() -> lost("the replication slot is gone"));
        if (slot.isInvalid()) {
            throw lost("the server has invalidated the replication slot and removed the log that it held");
        }
        if (position.isBefore(slot.acknowledged())) {
            throw lost("the replication slot is ahead of the store, as when a store is restored from a copy");
        }
        if (Publication.given(session.address()).isEmpty()
                && !session.holds("SELECT EXISTS (SELECT FROM pg_publication WHERE pubname = ?)", name)) {
            throw lost("the slot's publication is gone");
        }
        return slot.acknowledged();
    }

    /**
     * Drops the store's slot before a new one is made, and keeps others off that until the session ends. The slot may be in a
     * database that the store followed before.
     */
    public void clear(Duration limit, StopSignal stop, Consumer<String> notices) {
        anySlot().filter(slot -> !slot.isHere()).ifPresent(slot -> {
            dropSlot();
            notices.accept("Dropped the replication slot of the database " + slot.database()
                    + ". To remove its publication too, run there: DROP PUBLICATION " + name + ";");
        });
        awaitRelease(limit, stop, notices);
        session.execute(KEEPALIVES);
        if (!session.holds("SELECT pg_try_advisory_lock(?)", lockKey)) {
            throw busy();
        }
        removeSlot();
    }

    /** Drops the slot alone, and tells whether there was one. */
    public boolean removeSlot() {
        if (!isReleasedWithin(CLOSING_READER, new StopSignal())) {
            throw busy();
        }
        boolean exists = slot().isPresent();
        if (exists) {
            dropSlot();
        }
        return exists;
    }

    /** Drops whatever exists, and describes it. */
    public List<String> remove() {
        List<String> removed = new ArrayList<>();
        if (removeSlot()) {
            removed.add("replication slot " + name);
        }
        if (new OwnPublication(session, name).drop()) {
            removed.add("publication " + name);
        }
        return removed;
    }

    /** The log that the server cannot remove because of the slot. */
    public OptionalLong heldBytes() {
        return session.query("""
                        SELECT (pg_current_wal_lsn() - restart_lsn)::bigint
                        FROM pg_replication_slots WHERE slot_name = ? AND restart_lsn IS NOT NULL""", row -> row.getLong(1), name).stream()
                .mapToLong(Long::longValue)
                .findAny();
    }

    private void dropSlot() {
        session.execute("SELECT pg_drop_replication_slot('" + name + "')");
    }

    /**
     * Emits a marker: a transaction that changes no table and yet comes through the slot, after all that committed
     * before it. Gives an LSN that lies after their commits and before its own.
     */
    public static long emitMarker(PostgresSession session) {
        return session.queryOne(
                "SELECT pg_logical_emit_message(true, 'lockstep', '')", row -> WalPosition.parseLsn(row.getString(1)));
    }

    private boolean isReleasedWithin(Duration limit, StopSignal stop) {
        for (Deadline deadline = Deadline.after(limit);
                reader() != 0 || isLockedByAnother();
                stop.pause(StopSignal.TICK)) {
            if (deadline.hasPassed()) {
                return false;
            }
        }
        return true;
    }

    private boolean isLockedByAnother() {
        return session.holds(
                "SELECT CASE WHEN pg_try_advisory_lock_shared(?) THEN NOT pg_advisory_unlock_shared(?) ELSE true END",
                lockKey,
                lockKey);
    }

    /** The server process that holds the slot, or 0. */
    private int reader() {
        return slot().map(Slot::reader).orElse(0);
    }

    /** A slot's name is unique in the server, whatever its database. */
    private Optional<Slot> anySlot() {
        return session
                .query(
                        """
                        SELECT database, database = current_database(), active_pid, wal_status = 'lost',
                               coalesce(confirmed_flush_lsn, '0/0')
                        FROM pg_replication_slots WHERE slot_name = ?""",
                        row -> new Slot(
                                row.getString(1),
                                row.getBoolean(2),
                                row.getInt(3),
                                row.getBoolean(4),
                                WalPosition.parseLsn(row.getString(5))),
                        name)
                .stream()
                .findFirst();
    }

    private Optional<Slot> slot() {
        Optional<Slot> slot = anySlot();
        if (slot.isPresent() && !slot.get().isHere()) {
            throw ErrorCode.SOURCE_MISMATCH
                    .error("the store's replication slot belongs to the database "
                            + slot.get().database())
                    .with(Fact.SOURCE, session.address());
        }
        return slot;
    }

    private LockstepException busy() {
        int reader = reader();
        return about(ErrorCode.SLOT_BUSY.error(
                reader == 0
                        ? "another run of this store, or of a copy of it, is taking its snapshot"
                        : "the server process " + reader + " is using the replication slot"));
    }

    private LockstepException lost(String message) {
        return about(ErrorCode.SLOT_LOST.error(message));
    }

    private LockstepException about(LockstepException error) {
        return error.with(Fact.SOURCE, session.address()).with(Fact.SLOT, name);
    }
}
