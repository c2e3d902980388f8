package dev.lockstep.postgres.source.internal;

import dev.lockstep.debezium.engine.internal.RowChange;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Remembers which transaction last truncated each table or partition, to explain its new {@link DataFile}. */
final class Truncations implements TransactionSink, ChangeCounter {
    private final Map<Long, String> latest = new HashMap<>();
    private final Set<Long> open = new HashSet<>();
    private final Set<Long> fresh = new HashSet<>();

    boolean explain(long sender, DataFile file) {
        return file.transaction().equals(latest.get(sender));
    }

    /** The senders that were truncated since the last call. */
    Set<Long> takeFresh() {
        if (fresh.isEmpty()) {
            return Set.of();
        }
        Set<Long> taken = Set.copyOf(fresh);
        fresh.clear();
        return taken;
    }

    @Override
    public void count(long sender, RowChange.Operation operation) {
        if (operation == RowChange.Operation.TRUNCATE) {
            open.add(sender);
        }
    }

    @Override
    public void commit(String transaction) {
        if (!open.isEmpty()) {
            open.forEach(sender -> latest.put(sender, transaction));
            fresh.addAll(open);
            open.clear();
        }
    }

    @Override
    public void change(ChangeEvent event) {
        count(event.table(), event.operation());
    }

    @Override
    public void commit(String transaction, Instant time, Position end) {
        commit(transaction);
    }

    @Override
    public void discard() {
        open.clear();
    }
}
