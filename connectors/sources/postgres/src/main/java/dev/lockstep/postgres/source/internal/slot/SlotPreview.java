package dev.lockstep.postgres.source.internal.slot;

import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.LogPosition;
import dev.lockstep.database.internal.TransactionListener;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.postgres.source.internal.stream.ChangeEvent;
import dev.lockstep.postgres.source.internal.stream.RecordAssembler;
import dev.lockstep.postgres.source.internal.stream.ReplicationStream;
import java.time.Instant;
import java.util.List;

/** Reads the store's slot without acknowledging anything, so the server sends the same transactions again afterwards. */
public final class SlotPreview {
    private final FollowContext context;
    private final PostgresSession session;

    public SlotPreview(FollowContext context, PostgresSession session) {
        this.context = context;
        this.session = session;
    }

    /** Counts the transactions after a position, through the first that ends at or after an LSN, and gives that one's end. */
    public WalPosition read(WalPosition from, long lsn, List<ChangeCounter> counters) {
        RecordAssembler assembler = new RecordAssembler(from, List.of(new TransactionListener<>() {
            @Override
            public void accept(ChangeEvent event) {
                counters.forEach(counter -> counter.count(event.table(), event.operation()));
            }

            @Override
            public void commit(String transaction, Instant time, LogPosition end) {
                counters.forEach(counter -> counter.commit(transaction));
            }
        }));
        String slot = ReplicationSlot.nameOf(context);
        try (ReplicationStream stream =
                ReplicationStream.open(session.address(), slot, slot, from.lsn(), context.stop())) {
            while (assembler.position().isBefore(lsn)) {
                byte[] message = stream.poll();
                if (message == null) {
                    stream.await(SlotMonitor.INTERVAL);
                } else {
                    assembler.accept(message);
                }
            }
            return assembler.position();
        }
    }
}
