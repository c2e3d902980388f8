package dev.lockstep.postgres.source.internal.slot;

import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.postgres.source.internal.stream.RecordAssembler;
import dev.lockstep.postgres.source.internal.stream.ReplicationStream;
import java.util.List;

/** Reads the store's slot without acknowledging anything, so the server sends the same transactions again afterwards. */
public final class SlotPreview {
    private final FollowContext context;
    private final PostgresSession session;

    public SlotPreview(FollowContext context, PostgresSession session) {
        this.context = context;
        this.session = session;
    }

    /** Reads on from a position, and gives the end of the first transaction that ends at or after an LSN. */
    public WalPosition read(WalPosition from, long lsn) {
        RecordAssembler assembler = new RecordAssembler(from, List.of());
        String slot = ReplicationSlot.nameOf(context);
        try (ReplicationStream stream =
                ReplicationStream.open(session.address(), slot, slot, from.lsn(), context.stop())) {
            Deadline nextCheck = Deadline.after(SlotMonitor.INTERVAL);
            while (assembler.position().isBefore(lsn)) {
                byte[] message = stream.poll();
                if (message != null) {
                    assembler.accept(message);
                } else if (nextCheck.hasPassed()) {
                    // The stream would stay silent for ever if the server's machine had died. The session has a
                    // timeout.
                    session.execute("SELECT");
                    nextCheck = Deadline.after(SlotMonitor.INTERVAL);
                } else {
                    stream.await(nextCheck.left());
                }
            }
            return assembler.position();
        }
    }
}
