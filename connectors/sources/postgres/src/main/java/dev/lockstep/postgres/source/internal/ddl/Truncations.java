package dev.lockstep.postgres.source.internal.ddl;

import dev.lockstep.database.internal.LogPosition;
import dev.lockstep.database.internal.TableChange;
import dev.lockstep.database.internal.TransactionListener;
import dev.lockstep.postgres.source.internal.catalog.DataFile;
import dev.lockstep.postgres.source.internal.slot.ChangeCounter;
import dev.lockstep.postgres.source.internal.stream.ChangeEvent;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Remembers which transaction last truncated each table or partition, to explain its new {@link DataFile}. */
public final class Truncations implements TransactionListener<ChangeEvent>, ChangeCounter {
    private final Map<Long, String> latest = new HashMap<>();
    private final Set<Long> open = new HashSet<>();
    private final Set<Long> recent = new HashSet<>();

    boolean explain(long sender, DataFile file) {
        return file.transaction().equals(latest.get(sender));
    }

    /** The senders that were truncated since the last call. */
    Set<Long> takeRecent() {
        if (recent.isEmpty()) {
            return Set.of();
        }
        Set<Long> taken = Set.copyOf(recent);
        recent.clear();
        return taken;
    }

    @Override
    public void count(long sender, TableChange.Operation operation) {
        if (operation == TableChange.Operation.TRUNCATE) {
            open.add(sender);
        }
    }

    @Override
    public void commit(String transaction) {
        if (!open.isEmpty()) {
            open.forEach(sender -> latest.put(sender, transaction));
            recent.addAll(open);
            open.clear();
        }
    }

    @Override
    public void accept(ChangeEvent event) {
        count(event.table(), event.operation());
    }

    @Override
    public void commit(String transaction, Instant time, LogPosition end) {
        commit(transaction);
    }

    @Override
    public void discard() {
        open.clear();
    }
}
