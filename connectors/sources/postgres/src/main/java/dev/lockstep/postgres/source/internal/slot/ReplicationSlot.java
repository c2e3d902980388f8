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

/** All that a store owns in the source: one replication slot and at most one publication, which share a name. */
public final class ReplicationSlot {

    /** A reader that has just closed its connection holds the slot until its server process notices. */
    private static final Duration CLOSING_READER = Duration.ofSeconds(1);

    private final PostgresSession session;
    private final String name;

    /** The slot's start, and the name of a snapshot that sees exactly the transactions before it. */
    public record Start(long lsn, String snapshot) {}

    private record Slot(String database, boolean isHere, int reader, boolean isInvalid, long acknowledged) {}

    public ReplicationSlot(PostgresSession session, UUID storeId) {
        this.session = session;
        this.name = nameOf(storeId);
    }

    public static String nameOf(FollowContext context) {
        return nameOf(context.store().storeId());
    }

    public static String nameOf(UUID storeId) {
        return OwnPublication.NAME_PREFIX + storeId.toString().replace("-", "");
    }

    /**
     * Creates the publication and then the slot, because decoding fails on any change that is older than the
     * publication. The snapshot can be imported until {@code replication} is used again or closed.
     */
    public Start create(
            PostgresSession replication, List<TableDefinition> tables, StopSignal stop, Consumer<String> notices) {
        new Publication(replication, name).own().ifPresent(own -> own.create(tables, stop, notices));
        return createSlot(replication, name, stop, notices);
    }

    /** @param slot a name, and TEMPORARY if it is to end with the session */
    public static Start createSlot(
            PostgresSession replication, String slot, StopSignal stop, Consumer<String> notices) {
        return replication
                .queryWithoutTimeout(
                        "CREATE_REPLICATION_SLOT " + slot + " LOGICAL pgoutput EXPORT_SNAPSHOT",
                        row -> new Start(
                                WalPosition.parseLsn(row.getString("consistent_point")),
                                row.getString("snapshot_name")),
                        stop,
                        () -> notices.accept(
                                "Waiting for the server's open transactions to end, to create a replication slot."))
                .get(0);
    }

    /** Waits until nobody reads the slot. The server can take a moment to notice that a reader was killed. */
    public void awaitRelease(Duration limit, StopSignal stop, Consumer<String> notices) {
        if (!isReleasedWithin(CLOSING_READER, stop)) {
            notices.accept("Waiting for another reader to release the replication slot " + name + ".");
            if (!isReleasedWithin(limit, stop)) {
                throw busy();
            }
        }
    }

    /**
     * Refuses a slot that would not deliver every transaction after a position. Debezium would skip them silently.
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
        return slot.acknowledged();
    }

    /**
     * Drops the store's slot and publication before new ones are made. The slot may be in a database that the store
     * followed before.
     */
    public void clear(Duration limit, StopSignal stop, Consumer<String> notices) {
        anySlot().filter(slot -> !slot.isHere()).ifPresent(slot -> {
            dropSlot();
            notices.accept("Dropped the replication slot of the database " + slot.database()
                    + ". To remove its publication too, run there: DROP PUBLICATION " + name + ";");
        });
        awaitRelease(limit, stop, notices);
        remove();
    }

    /** Drops whatever exists, and describes it. */
    public List<String> remove() {
        List<String> removed = new ArrayList<>();
        if (!isReleasedWithin(CLOSING_READER, new StopSignal())) {
            throw busy();
        }
        if (slot().isPresent()) {
            dropSlot();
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
        for (Deadline deadline = Deadline.after(limit); reader() != 0; stop.pause(StopSignal.TICK)) {
            if (deadline.hasPassed()) {
                return false;
            }
        }
        return true;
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
        return about(ErrorCode.SLOT_BUSY.error("the server process " + reader() + " is using the replication slot"));
    }

    private LockstepException lost(String message) {
        return about(ErrorCode.SLOT_LOST.error(message));
    }

    private LockstepException about(LockstepException error) {
        return error.with(Fact.SOURCE, session.address()).with(Fact.SLOT, name);
    }
}
