package dev.lockstep.operators.internal.state;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.transaction.internal.NodeState;
import dev.lockstep.transaction.internal.kv.Entry;

/** Counts in an operator's state. A count of zero takes no room. */
public final class Counts {
    private Counts() {}

    /** Gives the new count. */
    public static long add(NodeState state, byte[] partition, byte[] suffix, long weight) {
        long count = Math.addExact(state.loadOrCreate(partition, suffix, ByteSource::getSigned, () -> 0L), weight);
        if (count == 0) {
            state.remove(partition, suffix);
        } else {
            state.set(partition, suffix, new ByteSink().putSigned(count).take());
        }
        return count;
    }

    public static long of(Entry entry) {
        return new ByteSource(entry.value()).getSigned();
    }
}
