package dev.lockstep.postgres.source.internal;

import dev.lockstep.debezium.engine.internal.Deadline;
import dev.lockstep.debezium.engine.internal.Errand;
import dev.lockstep.debezium.engine.internal.Progress;
import dev.lockstep.debezium.engine.internal.RowChange;
import dev.lockstep.debezium.engine.internal.Spool;
import dev.lockstep.debezium.engine.internal.StopSignal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.postgres.client.internal.Address;
import dev.lockstep.spi.internal.source.SourceTable;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** The two steps of a {@link TableJoin} that wait for the source. Each runs as an {@link Errand}. */
record TableCopier(Address address, String publication, Pace pace, Consumer<String> notices) {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration NOTICEABLE_WAIT = Duration.ofSeconds(1);

    /** A table with its origin. Each transaction that commits after the marker began after the table was published. */
    record Published(SourceTable table, long marker) {}

    /** A table with its origin, whose rows are those at {@code lsn}. */
    record Copied(SourceTable table, long lsn, Alteration alteration) {}

    Published publish(SourceTable wanted, StopSignal stop) {
        try (Session session = Session.open(address)) {
            requireLogged(session, wanted);
            TableDefinition table = TableRequirements.check(session, wanted);
            Publication members = new Publication(session, publication);
            members.own().ifPresent(own -> own.add(table, stop, notices));
            Origin origin = Origin.note(wanted, table, members);
            stop.onRequest(session::abort);
            outwaitOpenTransactions(session, wanted, stop);
            return new Published(wanted.from(origin.text()), Attachment.emitMarker(session));
        }
    }

    /** The table was logged when its view was activated, so this is most likely a bulk load, which is worth a wait. */
    private static void requireLogged(Session session, SourceTable table) {
        if (!TableDefinition.read(session, table.name())
                .map(TableDefinition::isLogged)
                .orElse(true)) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error(
                    table.name() + " or a partition of it is unlogged, so its changes are not in the log");
        }
    }

    /** Waits by looking, since a lock that waited for the table's writers would hold up all those behind it. */
    private void outwaitOpenTransactions(Session session, SourceTable table, StopSignal stop) {
        String newest = session.queryOne("SELECT pg_current_xact_id()", row -> row.getString(1));
        Deadline slow = Deadline.after(NOTICEABLE_WAIT);
        boolean told = false;
        while (!session.holds("SELECT pg_snapshot_xmin(pg_current_snapshot()) > ?::xid8", newest)) {
            stop.pause(POLL);
            if (!told && slow.hasPassed()) {
                told = true;
                notices.accept("Waiting for the server's open transactions to end, to copy " + table.name() + ".");
            }
        }
    }

    /** Spools the rows as one transaction, and emits a marker that takes an idle stream past them. */
    Copied copy(SourceTable published, Spool rows, StopSignal stop) {
        try (Session reader = Session.open(address)) {
            stop.onRequest(reader::abort);
            Snapshot.Placed placed;
            try (Session present = Session.open(address)) {
                ServerRequirements.checkFreeSlot(present);
                placed = Snapshot.enterNew(reader, stop, notices);
                placed.snapshot().lock(List.of(published), present);
                Attachment.emitMarker(present);
            }
            requireLogged(reader, published);
            SourceTable table = placed.snapshot().note(published, publication);
            if (!Origin.of(table).continues(Origin.of(published))) {
                throw ErrorCode.SOURCE_UNAVAILABLE.error(table.name() + " was altered as the snapshot began");
            }
            Consumer<byte[]> spooling = row -> rows.add(new RowChange(RowChange.Operation.INSERT, null, row));
            Alteration alteration = placed.snapshot()
                    .copy(table, stop, new Progress(table.name(), pace.heartbeat(), notices, spooling));
            rows.commit(placed.lsn());
            return new Copied(table, placed.lsn(), alteration);
        }
    }
}
